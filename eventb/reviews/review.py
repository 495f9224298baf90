"""A review: the one kind of proof that Rodin takes from an outside tool."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from eventb.formats.rodin.schema import CORE, start_tag
from eventb.formula import (
    Formula,
    FormulaError,
    GivenType,
    Language,
    PowerType,
    Type,
    canonical,
    names_needed,
    parse_predicate,
    parse_type,
    to_text,
    typecheck,
)
from eventb.sequents import Sequent

SIGNATURE = "Proved by eventb-repair"
_REVIEWED = "500"
"""Rodin stores a higher confidence as discharged, and then fails to replay the proof."""
_LANGUAGE = Language().without_ascii()

Element = tuple[str, dict[str, str]]
"""A tag with its attributes."""


@dataclass(frozen=True, slots=True)
class Review:
    goal: str
    hypotheses: tuple[str, ...]
    sets: tuple[str, ...]
    types: tuple[tuple[str, str], ...]
    """Rodin notices a changed type by these."""

    @staticmethod
    def of(hypotheses: Sequence[Formula], goal: Formula) -> Review:
        names = {
            k: v for each in (goal, *hypotheses) for k, v in sorted(names_needed(each).items())
        }
        return Review(
            to_text(goal, typed=True),
            tuple(to_text(each, typed=True) for each in hypotheses),
            tuple(key for key, name in names.items() if name.is_carrier),
            tuple((key, str(name.type)) for key, name in names.items() if not name.is_carrier),
        )

    @staticmethod
    def read(elements: Sequence[Element]) -> Review | None:
        """The review in a proof's elements, if they are just as we write them."""
        (_, proof), *children = elements
        texts = [a.get(CORE + "predicate", "") for tag, a in children if tag == CORE + "prPred"]
        idents = [attributes for tag, attributes in children if tag == CORE + "prIdent"]
        if not texts:
            return None
        review = Review(
            texts[0],
            tuple(texts[1:]),
            tuple(filter(None, proof.get(CORE + "prSets", "").split(","))),
            tuple((each.get("name", ""), each.get(CORE + "type", "")) for each in idents),
        )
        ours = [
            (CORE + kind, {"name": name} | {CORE + key: text for key, text in attributes.items()})
            for kind, name, attributes in review._elements(proof.get("name", ""))
        ]
        return review if ours == list(elements) else None

    def sequent(self) -> tuple[list[Formula], Formula]:
        """The hypotheses and the goal, as Rodin reads them. Raises `FormulaError`."""
        env: dict[str, Type] = {name: PowerType(GivenType(name)) for name in self.sets}
        env |= {name: parse_type(text, _LANGUAGE) for name, text in self.types}
        goal, *hypotheses = (
            typecheck(parse_predicate(text, _LANGUAGE), env)[0]
            for text in (self.goal, *self.hypotheses)
        )
        return hypotheses, goal

    def fits(self, sequent: Sequent) -> bool:
        """Whether Rodin takes it for a proof of this sequent. It compares trees, as they nest."""
        try:
            hypotheses, goal = self.sequent()
        except FormulaError:
            return False
        known = set(map(canonical, sequent.hypotheses))
        is_same_goal = canonical(goal) == canonical(sequent.goal)
        return is_same_goal and known.issuperset(map(canonical, hypotheses))

    def lines(self, name: str) -> list[str]:
        """The XML of the proof of that PO."""
        proof, *children = (start_tag(*each) for each in self._elements(name))
        return [proof + ">", *(child + "/>" for child in children), f"</{CORE}prProof>"]

    def _elements(self, name: str) -> Iterator[tuple[str, str, dict[str, str]]]:
        used = ",".join(f"p{number}" for number in range(1, len(self.hypotheses) + 1))
        claim = {"confidence": _REVIEWED, "prGoal": "p0", "prHyps": used}
        sets = {"prSets": ",".join(self.sets)} if self.sets else {}
        yield "prProof", name, claim | sets | {"comment": SIGNATURE}
        yield "prRule", "r0", claim | {"prDisplay": "eventb-repair (z3)"}
        for identifier, type_ in self.types:
            yield "prIdent", identifier, {"type": type_}
        for number, text in enumerate((self.goal, *self.hypotheses)):
            yield "prPred", f"p{number}", {"predicate": text}
        yield "prReas", "r0", {"prRID": CORE + "seqprover.review"}
