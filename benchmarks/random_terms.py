"""The terms, conditions and actions of random machines, as text. Every number lies in 0‥2."""

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from eventb.evaluator import Element, Value, carrier_set

CONTEXTS = """\
context c0 sets A constants a1 a2 k g axioms
  @axm1 partition(A,{a1},{a2})
  @axm2 k∈1‥2
  @axm3 g∈0‥2⇸0‥2
end
context c1 extends c0 sets B constants b1 b2 d f axioms
  @axm4 partition(B,{b1},{b2})
  @axm5 d∈1‥2
  @axm6 f∈B→0‥2
end
"""
WORD = re.compile(r"(?<![@\w])[A-Za-z]\w*'?")


def instance(draw: random.Random) -> dict[str, Value]:
    """Values that satisfy the axioms of `CONTEXTS`."""
    elements = {f"{s.lower()}{n + 1}": Element(s, n) for s in "AB" for n in (0, 1)}
    return elements | {
        "A": carrier_set("A", 2),
        "B": carrier_set("B", 2),
        "k": draw.randint(1, 2),
        "d": draw.randint(1, 2),
        "g": frozenset((n, draw.randint(0, 2)) for n in draw.sample(range(3), 2)),
        "f": frozenset((Element("B", n), draw.randint(0, 2)) for n in (0, 1)),
    }


def rewritten(text: str, words: Mapping[str, str]) -> str:
    return WORD.sub(lambda word: words.get(word[0], word[0]), text)


@dataclass(frozen=True)
class Term:
    text: str
    needs: tuple[str, ...] = ()
    """The guards that make it well defined, and keep it within its range."""


@dataclass(frozen=True)
class Action:
    target: str
    operator: str
    right: str
    example: str
    """A value that it allows."""
    needs: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.target} {self.operator} {self.right}"

    @property
    def before_after(self) -> str:
        relation = {"≔": "=", ":∈": "∈"}.get(self.operator)
        return f"{self.target}'{relation}{self.right}" if relation else self.right


class Terms:
    """`names` are those in scope: integers, the set `s` of them, and the function `f`."""

    def __init__(self, draw: random.Random) -> None:
        self._draw = draw
        self.binders: dict[str, str] = {}
        """Each bound name, which is like no other name, with the formula that binds it."""

    def leaf(self, names: Sequence[str]) -> str:
        name = self._draw.choice([*names, *names, "k", self._draw.choice("012")])
        return {"s": "card(s)", "f": f"f(b{self._draw.choice('12')})"}.get(name, name)

    def number(self, names: Sequence[str]) -> Term:
        a, b = self.leaf(names), self.leaf(names)
        options = [
            *[Term(a)] * 3,
            Term(f"(2−{a})"),
            Term(f"({a}+1)", (f"{a}<2",)),
            *[Term(f"({a}÷{b})", (f"{b}≠0",))] * 2,
            Term(f"({a} mod {b})", (f"{b}>0",)),
            Term(f"g({a})", (f"{a}∈dom(g)",)),
        ]
        if "s" in names:
            options += [Term(f"{extreme}(s)", ("s≠∅",)) for extreme in ("min", "max")]
        return self._draw.choice(options)

    def condition(self, names: Sequence[str], about: str | None = None) -> Term:
        if self._draw.random() < 0.5:
            return self.binding(names, about)
        term = Term(about) if about else self.number(names)
        return Term(f"{term.text}{self._draw.choice('<≤=≠≥')}{self.leaf(names)}", term.needs)

    def binding(self, names: Sequence[str], about: str | None = None) -> Term:
        """A condition with a bound name."""
        pick = self._draw.choice
        term = Term(about) if about else self.number(names)
        a, z = term.text, f"z{len(self.binders)}"
        carrier = pick("AB") if "f" in names else "A"
        self.binders[z] = pick(
            (
                f"(∃{z}·{z}∈0‥2∧{z}{pick('<>')}{a})",
                f"(∀{z}·{z}∈1‥2⇒{a}÷{z}{pick('<≠')}1)",
                f"(∀{z}·{z}⊆{carrier}⇒{carrier.lower()}1∈{z}∨{a}>0)",
                f"(∀{z}·{z}⊆{carrier}⇒card({z})≤{a})",
                f"{{{z}·{z}⊆{carrier}∧card({z}){pick('<>')}{a}∣{z}}}=∅",
            )
        )
        return Term(self.binders[z], term.needs)

    def action(self, target: str, names: Sequence[str]) -> Action:
        term = self.number(names)
        a, needs = term.text, term.needs
        if target == "s":
            value = self._draw.choice((f"(s∖{{{a}}})", f"((s∪{{{a}}})∖{{0}})"))
            return Action(target, "≔", value, value, needs)
        options = [
            *[Action(target, "≔", a, a, needs)] * 6,
            Action(target, ":∈", f"0‥{a}", a, needs),
            Action(target, ":∈", f"1‥{a}", "1", (*needs, f"{a}>0")),
            Action(target, ":∣", f"{target}'∈0‥2∧{target}'>{a}", "2", (*needs, f"{a}<2")),
        ]
        return self._draw.choice(options)
