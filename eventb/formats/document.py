"""One file of a project, as read."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from eventb.formats.encoding import Encoding
from eventb.model import INITIALISATION, Component, Problem

LineKey = tuple[str, str | None, str | None]
"""A component, an event if any, and a declared name if any."""


class Notation(Enum):
    RODIN = auto()
    CAMILLE = auto()
    CAMILLEX = auto()
    ROSSI = auto()


def notation_of(filename: str) -> Notation | None:
    """What a file may hold, going by its name."""
    return {
        ".bum": Notation.RODIN,
        ".buc": Notation.RODIN,
        ".bumx": Notation.CAMILLEX,
        ".bucx": Notation.CAMILLEX,
        ".eventb": Notation.ROSSI,
        ".txt": Notation.CAMILLE,
    }.get(filename[filename.rfind(".") :].lower())


@dataclass(frozen=True, slots=True)
class Document:
    path: Path
    notation: Notation
    content: bytes
    encoding: Encoding
    text: str
    """What an edit starts from: the decoded content, upgraded if it is of an old version."""
    components: tuple[Component, ...]
    lines: Mapping[LineKey | int, int]
    """The line of each place, and of each clause by its origin."""
    problems: tuple[Problem, ...] = ()
    old_version: int | None = None
    has_plugin_elements: bool = False


def component_name(spelling: str) -> str:
    """macOS spells accents in file names one way, and Rodin's references to them another."""
    return unicodedata.normalize("NFC", spelling)


def abstract_events(label: str, targets: Iterable[str]) -> tuple[str, ...]:
    """The initialisation refines its namesake without saying so, though texts may say it."""
    return tuple(target for target in targets if not target == label == INITIALISATION)
