import sys
from pathlib import Path

# `python -m` looks in the current folder first, where the user may have a `tools` or an `agent`.
if Path(sys.path[0]) == Path.cwd() != Path(__file__).parent.parent:
    del sys.path[0]

if __name__ == "__main__":
    from eventb_repair.cli.main import main

    main()
