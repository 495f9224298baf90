"""Draws chat.svg from a real run of the chat, with no LLM: `python docs/chat_picture.py`."""

import io
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from rich.console import CONSOLE_SVG_FORMAT, Console

from agent.chat_store import ChatRecord
from agent.strategies import RepairOptions
from eventb_repair.chat.keyboard import PipedKeyboard
from eventb_repair.chat.opening import run_chat
from eventb_repair.chat.screen import Screen

DOCS = Path(__file__).resolve().parent
TYPED = ["/why", "/suggest", "/apply 1", "/save"]


def picture() -> str:
    console = Console(file=io.StringIO(), record=True, width=88, highlight=False, markup=False)
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"EVENTB_REPAIR_HOME": folder, "COLUMNS": str(console.width)}
        project = shutil.copytree(
            DOCS.parent / "examples/faulty/box-office", f"{folder}/box-office"
        )
        screen = Screen(console)
        keyboard = PipedKeyboard(screen, TYPED)
        run_chat(ChatRecord(project), RepairOptions("symbolic"), screen, keyboard)
    # The picture must fetch nothing, and rich's template names a font on the web.
    template = re.sub(r"@font-face \{\{.*?\}\}", "", CONSOLE_SVG_FORMAT, flags=re.DOTALL)
    return console.export_svg(
        title="eventb-repair chat box-office", code_format=template, unique_id="chat"
    )


if __name__ == "__main__":
    Path(sys.argv[1] if sys.argv[1:] else DOCS / "chat.svg").write_text(picture(), encoding="utf-8")
