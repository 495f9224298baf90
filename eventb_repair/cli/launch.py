"""The entry point. Most of the start-up is typer, which the overview does not need."""

import os
import sys
from pathlib import Path

OVERVIEW = Path(__file__).with_name("overview.txt")
"""What typer prints for `--help` at 80 columns; a test keeps the two equal."""


def launch() -> None:
    if sys.argv[1:] in (["--help"], ["-h"]):
        try:
            os.write(1, OVERVIEW.read_bytes())
            return
        except OSError:
            pass  # The usual way has the messages for that.
    from eventb_repair.cli.main import main

    main()
