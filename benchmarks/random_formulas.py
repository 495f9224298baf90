"""Seeded random predicates over every operator, as sequents whose truth the evaluator can tell."""

import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

from eventb.evaluator import (
    Element,
    IllDefined,
    State,
    Undecided,
    Value,
    carrier_set,
    evaluate,
    ordered,
    value_text,
)
from eventb.formula import (
    ARROWS,
    BOOL,
    INT,
    TOP,
    GivenType,
    Op,
    PowerType,
    ProductType,
    Type,
    free_names,
    relation_type,
    typed_expression,
    typed_predicate,
    well_definedness,
)
from eventb.pog import Assumptions, Sequent

S = GivenType("S")
CONSTANTS: dict[str, Value] = {"S": carrier_set("S", 3)} | {
    name: Element("S", index) for index, name in enumerate("abc")
}
RANGES: dict[str, tuple[Type, str]] = {
    "i": (INT, "−3‥3"),
    "j": (INT, "0‥4"),
    "p": (BOOL, "BOOL"),
    "e": (S, "S"),
    "s": (PowerType(S), "ℙ(S)"),
    "t": (PowerType(S), "ℙ(S)"),
    "m": (PowerType(INT), "ℙ(−1‥2)"),
    "r": (relation_type(S, S), "{a,b}↔S"),
    "g": (relation_type(S, S), "S⇸S"),
    "f": (relation_type(S, INT), "S→0‥2"),
    "h": (relation_type(INT, S), "0‥1⇸S"),
    "k": (relation_type(INT, INT), "0‥1↔1‥2"),
    "z": (PowerType(PowerType(S)), "ℙ(ℙ({a,b}))"),
}
"""Each variable with its type, and the set that it ranges over when it is left free."""
TYPES: dict[str, Type] = {"S": PowerType(S), "a": S, "b": S, "c": S} | {
    name: type_ for name, (type_, _) in RANGES.items()
}
AXIOMS = Assumptions(None, (typed_predicate("partition(S,{a},{b},{c})", TYPES),))

_ELEMENT_NAMES = {("S", index): name for index, name in enumerate("abc")}
_MOST_STATES = 500
_ARROWS = sorted(op.symbol for op in ARROWS)


@dataclass(frozen=True)
class Problem:
    sequent: Sequent
    holds: bool


def problems(seed: int, *, depth: int = 3) -> Iterator[tuple[Problem, Problem]]:
    """Each predicate twice: with every value fixed, and with values left free."""
    draw = random.Random(seed)
    ranges = {
        name: ordered(evaluate(typed_expression(text, TYPES), CONSTANTS))
        for name, (_, text) in RANGES.items()
    }
    while True:
        text = Generator(draw).predicate(depth)
        used = [name for name in free_names(typed_predicate(text, TYPES)) if name in RANGES]
        fixed = {name: [draw.choice(ranges[name])] for name in used}
        free, states = dict(fixed), 1
        for name in draw.sample(used, len(used)):
            if states * len(ranges[name]) <= _MOST_STATES:
                free[name] = ranges[name]
                states *= len(ranges[name])
        with suppress(Undecided, IllDefined):
            if used:
                yield _problem(text, fixed), _problem(text, free)


def _problem(text: str, ranges: dict[str, list[Value]]) -> Problem:
    goal = typed_predicate(text, TYPES)
    facts = [
        f"{name}∈{RANGES[name][1]}" if others else f"{name}={value_text(first, _ELEMENT_NAMES)}"
        for name, (first, *others) in ranges.items()
    ]
    hypotheses = [typed_predicate(fact, TYPES) for fact in facts]
    truths = []
    for state in _states(ranges):
        with suppress(IllDefined):
            truths.append(evaluate(goal, state))
    if not truths:
        raise IllDefined("the predicate is defined in no state")
    if (condition := well_definedness(goal)) != TOP:
        hypotheses.append(condition)
    return Problem(Sequent(AXIOMS, tuple(hypotheses), goal), all(truths))


def _states(ranges: dict[str, list[Value]]) -> Iterator[State]:
    for values in product(*ranges.values()):
        yield CONSTANTS | dict(zip(ranges, values, strict=True))


class Generator:
    """Writes well-typed text. Unless `endless`, a bound name always ranges over a small set."""

    def __init__(self, draw: random.Random, *, endless: bool = False) -> None:
        self._draw, self._endless = draw, endless
        self._scope = dict(TYPES)

    def _one_of(self, *options: Callable[[], str]) -> str:
        return self._draw.choice(options)()

    def _basic(self) -> Type:
        return self._draw.choice((INT, INT, S, S, S, BOOL))

    def _member_type(self) -> Type:
        pair = ProductType(self._basic(), self._basic())
        return self._draw.choice((INT, INT, S, S, pair, pair, pair, PowerType(S)))

    def predicate(self, depth: int) -> str:
        pick, below, type_ = self._draw.choice, depth - 1, self._member_type()

        def part() -> str:
            return f"({self.predicate(below)})"

        def of(wanted: Type = type_) -> str:
            return self.expression(wanted, below)

        def members(element: Type = type_) -> str:
            return of(PowerType(element))

        def arrow() -> str:
            left, right = self._basic(), self._basic()
            return (
                f"{of(relation_type(left, right))}∈{members(left)}{pick(_ARROWS)}{members(right)}"
            )

        atoms = [
            lambda: f"{of()}{pick('=≠')}{of()}",
            lambda: f"{members()}{pick('=≠')}{members()}",
            lambda: f"{of(INT)}{pick('<≤>≥=')}{of(INT)}",
            lambda: f"{of()}{pick('∈∉')}{members()}",
            lambda: f"{members()}{pick('⊆⊈⊂⊄')}{members()}",
            arrow,
            lambda: self._one_of(
                lambda: f"finite({members()})",
                lambda: f"partition({','.join(members() for _ in range(pick((1, 2, 3, 3))))})",
                lambda: f"{of(BOOL)}={of(BOOL)}",
            ),
        ]
        if depth < 2:
            return self._one_of(*atoms * 4, lambda: pick("⊤⊥"))
        return self._one_of(
            *atoms,
            lambda: f"{part()}{pick('∧∨⇒⇔')}{part()}" if pick((0, 1, 1)) else f"¬{part()}",
            lambda: self._bound(type_, below, lambda x, inside: f"∀{x}·{inside}⇒{part()}"),
            lambda: self._bound(type_, below, lambda x, inside: f"∃{x}·{inside}∧{part()}"),
        )

    def _bound(self, type_: Type, depth: int, write: Callable[[str, str], str]) -> str:
        """Some bound names hide free or outer ones."""
        name, outer = self._draw.choice("xyuiesr"), self._scope
        self._scope = {key: known for key, known in outer.items() if key != name}
        within = self.expression(PowerType(type_), depth - 1)
        if self._endless and self._draw.random() < 0.3:
            within = f"({type_})"
        self._scope[name] = type_
        text = write(name, f"{name}∈{within}")
        self._scope = outer
        return text

    def expression(self, type_: Type, depth: int) -> str:
        if depth <= 0 or self._draw.random() < 0.1:
            return self._leaf(type_)
        below, pick, other = depth - 1, self._draw.choice, self._basic()

        def of(wanted: Type) -> str:
            return self.expression(wanted, below)

        options: list[Callable[[], str]] = [
            lambda: f"{of(relation_type(other, type_))}({of(other)})"
        ]
        if type_ == INT:
            options += [
                lambda: f"{of(INT)}{pick('+−∗')}{of(INT)}",
                lambda: f"{of(INT)}{pick(('÷', '÷', ' mod ', '^'))}{of(INT)}",
                lambda: f"−{of(INT)}",
                lambda: f"card({of(PowerType(self._member_type()))})",
                lambda: f"{pick(('min', 'max'))}({of(PowerType(INT))})",
                lambda: f"{pick(('succ', 'pred'))}({of(INT)})",
            ]
        elif type_ == BOOL:
            options += [lambda: f"bool({self.predicate(max(below, 1))})"] * 2
        elif isinstance(type_, ProductType):
            options += [lambda: f"{of(type_.left)}↦{of(type_.right)}"] * 4
        elif isinstance(type_, PowerType):
            options = [*options[: pick((0, 0, 1))], *self._sets(type_, below)]
        else:
            options.append(lambda: self._leaf(type_))
        return f"({self._one_of(*options)})"

    def _sets(self, type_: PowerType, depth: int) -> list[Callable[[], str]]:
        element, other, pick = type_.element, self._basic(), self._draw.choice

        def of(wanted: Type) -> str:
            return self.expression(wanted, depth)

        def binder(shape: str, result: Type) -> str:
            def write(name: str, inside: str) -> str:
                test = f"∧({self.predicate(depth)})" if depth else ""
                return shape.format(f"{name}·{inside}{test}∣{of(result)}")

            return self._bound(other, depth, write)

        options = [
            lambda: f"{of(type_)}{pick('∪∩∖')}{of(type_)}",
            lambda: f"{{{','.join(of(element) for _ in range(pick((1, 2, 3))))}}}",
            lambda: binder("{{{}}}", element),
            lambda: self._one_of(
                lambda: binder(pick("⋃⋂") + "{}", type_),
                lambda: f"{pick(('union', 'inter'))}({of(PowerType(type_))})",
            ),
            lambda: self._one_of(
                lambda: f"dom({of(relation_type(element, other))})",
                lambda: f"ran({of(relation_type(other, element))})",
                lambda: f"{of(relation_type(other, element))}[{of(PowerType(other))}]",
            ),
        ]
        if element == INT:
            options.append(lambda: f"{of(INT)}‥{of(INT)}")
        elif isinstance(element, PowerType):
            options += [lambda: f"{pick(('ℙ', 'ℙ1'))}({of(element)})"] * 2
        elif isinstance(element, ProductType):
            options += self._relations(element, depth)
        return options

    def _relations(self, pair: ProductType, depth: int) -> list[Callable[[], str]]:
        left, right, middle, pick = pair.left, pair.right, self._basic(), self._draw.choice

        def of(source: Type = left, target: Type = right) -> str:
            return self.expression(relation_type(source, target), depth)

        def some(element: Type) -> str:
            return self.expression(PowerType(element), depth)

        def function(name: str, inside: str) -> str:
            return f"λ{name}·{inside}∣{self.expression(right, depth)}"

        options = [
            lambda: f"{some(left)}×{some(right)}",
            lambda: f"{of(right, left)}∼",
            lambda: f"{of()}{Op.OVERRIDE.symbol}{of()}",
            lambda: f"{some(left)}{pick('◁⩤')}{of()}",
            lambda: f"{of()}{pick('▷⩥')}{some(right)}",
            lambda: f"{of(left, middle)};{of(middle, right)}",
            lambda: f"{of(middle, right)}∘{of(left, middle)}",
            lambda: self._bound(left, depth, function),
            lambda: f"({of()}⊗{of(left, middle)});prj1",
            lambda: f"({of(left, middle)}⊗{of()});prj2",
            lambda: f"ran({of(middle, left)}⊗{of(middle, right)})",
            lambda: f"({of(middle, left)}∥{of(S, right)})[{some(ProductType(middle, S))}]",
        ]
        if left == right:
            options.append(lambda: f"{some(left)}◁id")
        return options

    def _leaf(self, type_: Type) -> str:
        draw = self._draw
        names = [name for name, known in self._scope.items() if known == type_]
        if names and draw.random() < 0.75:
            # Bound names come last, and are worth using.
            return names[-1] if draw.random() < 0.3 else draw.choice(names)
        if type_ == INT:
            return draw.choice(("0", "1", "2", "3", "(−1)", "(−2)"))
        if type_ == BOOL:
            return draw.choice(("TRUE", "FALSE"))
        if isinstance(type_, ProductType):
            return f"({self._leaf(type_.left)}↦{self._leaf(type_.right)})"
        if not isinstance(type_, PowerType):
            return draw.choice("abc")
        if draw.random() < (0.6 if self._endless else 0.1):
            whole = {INT: ("ℕ", "ℕ1", "ℤ"), BOOL: ("BOOL",)}
            if self._endless:
                whole[ProductType(INT, INT)] = ("succ", "pred", "(ℕ◁id)", "(ℕ×{1})", "(ℤ×ℕ)")
            if type_.element in whole:
                return draw.choice(whole[type_.element])
        members = [self._leaf(type_.element) for _ in range(draw.choice((0, 1, 2, 2, 3)))]
        return f"{{{','.join(members)}}}" if members else f"(∅⦂{type_})"
