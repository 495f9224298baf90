"""The example projects that install with the package."""

from pathlib import Path


def example_folders() -> list[Path]:
    """The correct ones."""
    installed = Path(__file__).parents[1] / "examples"
    home = installed if installed.is_dir() else Path(__file__).parents[2] / "examples"
    folders = (path for path in sorted(home.iterdir()) if path.is_dir())
    return [path for path in folders if path.name != "faulty" and path.name[0].isalpha()]
