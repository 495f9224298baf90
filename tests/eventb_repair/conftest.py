import gc
import json
import sys
from dataclasses import dataclass

import pytest

from eventb_repair.cli.main import main
from eventb_repair.render import progress


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a command line in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["eventb-repair", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return Ran(ended.value.code or 0, *capsys.readouterr())

    for name in ("FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 3600)  # however slow the machine
    thresholds = gc.get_threshold()
    yield run
    gc.set_threshold(*thresholds)
