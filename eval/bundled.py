"""The example projects that install with the package."""

from pathlib import Path

from eventb.formats import load_project
from eventb.model import Project


def examples_folder() -> Path:
    installed = Path(__file__).with_name("examples")
    return installed if installed.is_dir() else Path(__file__).parent.parent / "examples"


def example_projects() -> list[Project]:
    """The correct ones."""
    folders = sorted(examples_folder().iterdir())
    return [load_project(f).project for f in folders if f.is_dir() and f.name != "faulty"]
