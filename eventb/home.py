"""Where we keep things for the user. `EVENTB_REPAIR_HOME` moves them all to one folder."""

import os
from pathlib import Path

import platformdirs

_APP = "eventb-repair"


def cache_folder() -> Path:
    """For what can be computed again: verdicts."""
    return _override("cache") or platformdirs.user_cache_path(_APP, appauthor=False)


def data_folder() -> Path:
    """For what can't: traces and conversations."""
    return _override("data") or platformdirs.user_data_path(_APP, appauthor=False)


def config_folder() -> Path:
    return _override("config") or platformdirs.user_config_path(_APP, appauthor=False)


def _override(part: str) -> Path | None:
    home = os.environ.get("EVENTB_REPAIR_HOME")
    return Path(home) / part if home else None
