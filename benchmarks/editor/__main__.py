"""The language server under an editor: how soon it answers an edit, and whether it grows.

The project is `abrial-cars`, converted to text. Each edit is to its last machine, and is new to the
server. A time runs from sending the edit to receiving the diagnostic.
"""

import asyncio
import os
import re
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

import eventb_repair
from benchmarks.editor.client import Editor, started
from benchmarks.harness import argument_parser, print_table

_SAMPLES = 20


def _megabytes(editor: Editor) -> tuple[float, float]:
    """The resident size of the server, and of its workers."""
    server, workers = psutil.Process(editor.process.pid), 0
    for each in server.children(recursive=True):
        with suppress(psutil.Error):
            workers += each.memory_info().rss
    return server.memory_info().rss / 1e6, workers / 1e6


def _edited(text: str, kind: str, number: int) -> str:
    """The text with one of its guards misspelt, one of its sums wrong, or one more guard."""
    pattern, replacement = {
        "undeclared": (r"(@grd\w+ )", rf"\1slip{number} > 0 ∧ "),
        "po-refuted": (r"(≔ *\w+ *\+ *)1\b", rf"\g<1>{number + 2}"),
        "": (r"(\n *)then\b", rf"\1  @extra 0 < {number + 1}\g<0>"),
    }[kind]
    places = list(re.finditer(pattern, text[: text.rindex("end")]))
    places = [each for each in places if "@grd" in text[: each.end()]]
    place = places[number % len(places)]
    return text[: place.start()] + place.expand(replacement) + text[place.end() :]


async def _run(path: Path, edits: int) -> None:
    uri, text, rows = path.as_uri(), path.read_text("utf-8"), []
    start = time.perf_counter()
    async with started() as editor:
        editor.write(uri, text)
        if await editor.settled(uri):
            sys.exit("the project has findings before any edit")
        print(f"From the start to every PO proved: {time.perf_counter() - start:.2f} s\n")
        for title, kind, rests in (
            ("static error", "undeclared", True),
            ("refuted PO", "po-refuted", True),
            ("static error, cancelling work", "undeclared", False),
            ("refuted PO, cancelling work", "po-refuted", False),
        ):
            seconds = []
            for _ in range(_SAMPLES):
                editor.write(
                    uri, text if rests else _edited(text, "po-refuted", editor.versions[uri])
                )
                if rests:
                    await editor.settled(uri)
                else:
                    await editor.diagnostics(uri, "po-refuted")
                    await asyncio.sleep(0.2)  # It is now seeking the cause.
                start = time.perf_counter()
                editor.write(uri, _edited(text, kind, editor.versions[uri]))
                await editor.diagnostics(uri, kind)
                seconds.append(time.perf_counter() - start)
            rows.append((title, statistics.median(seconds), max(seconds)))
        print_table(["seconds to a", "median", "most"], rows)
        sizes, fifths = [], []
        for number in range(1, edits + 1):
            kind = ("undeclared", "po-refuted", "", "po-refuted")[number % 4]
            editor.write(uri, _edited(text, kind, editor.versions[uri]))
            await (editor.diagnostics(uri, kind) if kind and number % 50 else editor.settled(uri))
            sizes.append(_megabytes(editor))
            if number % (edits // 5) == 0:
                fifths.append((f"{number - len(sizes) + 1} to {number}", *map(max, *sizes)))
                sizes.clear()
        print_table(["edits", "most MB, server", "most MB, workers"], fifths)
    print(f"Load average: {os.getloadavg()[1]:.1f} on {os.cpu_count()} cores")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--edits", type=int, default=2000, help="for memory (default: 2000)")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "cars")
        eventb_repair.convert(arguments.corpus.project("abrial-cars"), folder, to="text")
        last = eventb_repair.load(folder).project.machines[-1].name
        asyncio.run(_run(folder / f"{last}.eventb", arguments.edits))


if __name__ == "__main__":
    main()
