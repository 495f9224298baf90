"""Reading what Rodin derives from a component: its sequents (.bpo) and their statuses (.bps)."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from lxml import etree

from eventb.errors import EventBError

_CORE = "org.eventb.core."
_SET, _PREDICATE, _STAMP = f"{_CORE}poPredicateSet", f"{_CORE}poPredicate", f"{_CORE}poStamp"
_REVIEWED = 500
"""The highest confidence that is not a proof: a person only marked the goal as reviewed."""
_UNCERTAIN = 100
"""Up to here, a goal is not even reviewed."""

_SET_HANDLE = re.compile(r"\|org\.eventb\.core\.poPredicateSet#((?:[^\\|]|\\.)*)\Z", re.DOTALL)


class DamagedError(EventBError):
    """A derived file, or a part of one, that can't be relied on."""


@dataclass(frozen=True, slots=True)
class StoredProof:
    stamp: str
    manual: bool


@dataclass(frozen=True, eq=False, slots=True)
class PredicateSet:
    parent: str | None
    types: dict[str, str]
    predicates: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class StoredSequent:
    stamp: str | None
    hypotheses: PredicateSet
    goal: str


@dataclass(frozen=True, slots=True)
class ObligationFile:
    sets: dict[str, PredicateSet]
    sequents: dict[str, StoredSequent]


def read_proofs(data: bytes) -> dict[str, StoredProof]:
    """The statuses of a .bps file that are whole proofs, by the name of their obligation."""
    proofs = {}
    for name, status in _named(_root(data, "psFile"), f"{_CORE}psStatus"):
        confidence, stamp = status.get(f"{_CORE}confidence", ""), status.get(_STAMP)
        if (
            re.fullmatch("[0-9]{1,4}", confidence)
            and int(confidence) > _REVIEWED
            and status.get(f"{_CORE}psBroken", "false") == "false"
            # It rests on a theory's theorems or proof rules, which nobody need have proved.
            and status.get(f"{_CORE}contextDependent") != "true"
            and stamp is not None
        ):
            proofs[name] = StoredProof(stamp, status.get(f"{_CORE}psManual") == "true")
    return proofs


def read_languages(data: bytes) -> dict[str, etree._Element]:
    """For each proof in a .bpr file with no theory's rule in it, the definitions that it had."""
    return {
        name: language
        for name, proof in _named(_root(data, "prFile"), f"{_CORE}prProof")
        if (language := proof.find(f"{_CORE}lang")) is not None
        and not any(
            reasoner.get(f"{_CORE}prRID", "").startswith("org.eventb.theory.")
            for reasoner in proof.iterchildren(f"{_CORE}prReas")
        )
    }


def read_attempts(data: bytes) -> dict[str, Literal["open", "reviewed", "broken"]]:
    """What each status of a .bps file comes to if it is no whole proof."""
    attempts: dict[str, Literal["open", "reviewed", "broken"]] = {}
    for name, status in _named(_root(data, "psFile"), f"{_CORE}psStatus"):
        confidence = status.get(f"{_CORE}confidence", "")
        if status.get(f"{_CORE}psBroken", "false") != "false":
            attempts[name] = "broken"
        elif re.fullmatch("[0-9]{1,4}", confidence) and _UNCERTAIN < int(confidence) <= _REVIEWED:
            attempts[name] = "reviewed"
        else:
            attempts[name] = "open"
    return attempts


def read_obligations(data: bytes) -> ObligationFile:
    root = _root(data, "poFile")
    sets = {name: _predicate_set(element) for name, element in _named(root, _SET)}
    sequents = {}
    for name, element in _named(root, f"{_CORE}poSequent"):
        hypotheses = list(element.iterchildren(_SET))
        goals = _predicates(element)
        if len(hypotheses) != 1 or len(goals) != 1:
            raise DamagedError(f"the sequent '{name}' needs one goal and one set of hypotheses")
        sequents[name] = StoredSequent(element.get(_STAMP), _predicate_set(hypotheses[0]), goals[0])
    return ObligationFile(sets, sequents)


def _root(data: bytes, tag: str) -> etree._Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
    try:
        root = etree.fromstring(data, parser)
    except (etree.XMLSyntaxError, ValueError) as error:
        raise DamagedError(f"it is not well-formed XML: {error}") from None
    if root.tag != _CORE + tag or root.getroottree().docinfo.internalDTD is not None:
        raise DamagedError(f"it is not a {tag} as Rodin writes them")
    return root


def _named(parent: etree._Element, tag: str) -> Iterator[tuple[str, etree._Element]]:
    """The children by name. Of two with one name neither is given: which is meant is unknown."""
    children = [(child.get("name"), child) for child in parent.iterchildren(tag)]
    counts = Counter(name for name, _ in children)
    return ((name, child) for name, child in children if name is not None and counts[name] == 1)


def _predicate_set(element: etree._Element) -> PredicateSet:
    parent = element.get(f"{_CORE}parentSet")
    if parent is not None:
        match = _SET_HANDLE.search(parent)
        if match is None:
            raise DamagedError(f"'{parent}' names no set of hypotheses")
        parent = re.sub(r"\\(.)", r"\1", match[1])
    types = {
        identifier.get("name", ""): identifier.get(f"{_CORE}type", "")
        for identifier in element.iterchildren(f"{_CORE}poIdentifier")
    }
    return PredicateSet(parent, types, _predicates(element))


def _predicates(element: etree._Element) -> tuple[str, ...]:
    # A missing text reads as an empty one, which no formula matches.
    return tuple(child.get(f"{_CORE}predicate", "") for child in element.iterchildren(_PREDICATE))
