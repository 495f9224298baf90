"""Seeded random refinements. Each is built to be right, and then some get a slip."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import count

from benchmarks.random_terms import CONTEXTS, WORD, Action, Term, Terms, instance, rewritten
from eventb.evaluator import State
from eventb.model import INITIALISATION

_SOLVER_WORDS = (
    *("set", "Int", "Bool", "Array", "Set", "select", "store", "ite", "let", "and", "div", "abs"),
    *("distinct", "lambda", "forall", "assert", "pair", "fst", "member", "choose", "x0", "as"),
)
_DECLARED = ("A", "B", "a1", "b1", "k", "d", "f", "g", "x", "y", "v", "w", "s")
_INSTANCES = 2


class _Focus(Enum):
    """Features that a model has all at once. Drawn one by one, they would too seldom meet."""

    NONE = auto()
    AFTER_VALUES = auto()
    """A witness reads what a repeated action stores."""
    BINDERS = auto()
    """A witness puts a constant under a binder."""
    ACTIONS = auto()
    """Many actions, one of them on a variable that is dropped."""


_WITNESSES = (_Focus.AFTER_VALUES, _Focus.BINDERS)


@dataclass(frozen=True)
class Refinement:
    text: str
    """With names that clash wherever that keeps the meaning."""
    plain: str
    """The same model with all names distinct, so that no clash can mislead the judge as well."""
    instances: tuple[State, ...]


def refinement(seed: int, number: int) -> Refinement:
    return _Builder(random.Random(f"{seed}/{number}")).build()


def refinements(seed: int) -> Iterator[Refinement]:
    return (refinement(seed, number) for number in count())


@dataclass
class _Event:
    name: str
    link: str = ""
    parameters: list[str] = field(default_factory=list)
    guards: list[str] = field(default_factory=list)
    witnesses: dict[str, str] = field(default_factory=dict)
    actions: list[Action] = field(default_factory=list)
    one_guard: bool = False
    one_action: bool = False
    theorem: str | None = None

    def __str__(self) -> str:
        guards = list(dict.fromkeys(self.guards))
        guards = ["∧".join(guards)] if guards and self.one_guard else guards
        actions = [str(action) for action in self.actions]
        if self.one_action and {action.operator for action in self.actions} == {"≔"}:
            targets, values = zip(*((a.target, a.right) for a in self.actions), strict=True)
            actions = [f"{','.join(targets)} ≔ {','.join(values)}"]
        own = "x" if self.link == "extends" else ""
        theorems = [f"theorem @thm {self.theorem}"] if self.theorem else []
        parts = {
            "any": self.parameters,
            "where": [f"@{own}grd{n} {guard}" for n, guard in enumerate(guards, 1)] + theorems,
            "with": [f"@{name} {witness}" for name, witness in self.witnesses.items()],
            "then": [f"@{own}act{n} {action}" for n, action in enumerate(actions, 1)],
        }
        lines = [f"event {self.name} {self.link} {self.name if self.link else ''}".rstrip()]
        lines += [f"  {word} {' '.join(items)}" for word, items in parts.items() if items]
        return "".join(f"  {line}\n" for line in [*lines, "end"])


class _Builder:
    """The variable `v` is kept, or mirrored by `w`, or dropped because nothing reads it."""

    def __init__(self, draw: random.Random) -> None:
        self._draw, self._terms = draw, Terms(draw)
        self._focus = draw.choice((_Focus.NONE, _Focus.NONE, *_Focus))
        dropped = self._chance(0.2, _Focus.ACTIONS)
        self._fate = "dropped" if dropped else draw.choice(("kept", "mirrored"))
        self._abstract = ["x", "v", draw.choice("yys")]
        self._read = [name for name in self._abstract if (name, self._fate) != ("v", "dropped")]
        self._concrete = [name for name in self._abstract if name != "v" or self._fate == "kept"]
        self._concrete += ["w"] * (self._fate != "dropped")
        self._mirror = {"v": "(2−w)", "v'": "(2−w')"} if self._fate == "mirrored" else {}

    def _chance(self, share: float, *certain: _Focus) -> bool:
        return self._focus in certain or self._draw.random() < share

    def build(self) -> Refinement:
        above = [self._start(), *map(self._event, range(self._draw.choice((1, 1, 1, 2))))]
        below = [self._refined(event) for event in above]
        if self._fate == "kept":
            below[0].actions.append(Action("w", "≔", "0", "0"))
            action = self._terms.action("w", self._concrete)
            below.append(_Event("fresh", guards=list(action.needs), actions=[action]))
        ranges = ["s⊆1‥2" if name == "s" else f"{name}∈0‥2" for name in self._abstract]
        gluing = {"kept": ["w∈0‥2"], "mirrored": ["w=2−v"], "dropped": []}[self._fate]
        if self._chance(0.6):
            self._slip(above, below, gluing)
        plain = (
            CONTEXTS
            + _machine("m0 sees c0", self._abstract, ranges, above)
            + _machine("m1 refines m0 sees c1", self._concrete, gluing, below)
        )
        names = self._clashing_names([f"{a}{b}" for a, b in zip(above, below, strict=False)])
        instances = tuple(instance(self._draw) for _ in range(_INSTANCES))
        return Refinement(_renamed(plain, names), plain, instances)

    def _start(self) -> _Event:
        actions = [Action(name, ":∈", "0‥2", "1") for name in self._abstract]
        if "s" in self._abstract:
            actions[-1] = Action("s", ":∈", "{∅,{2},{1,2}}", "{2}")
        if self._fate == "dropped" or self._chance(0.3):
            actions[1] = Action("v", "≔", "0", "0")
        return _Event(INITIALISATION, actions=actions)

    def _event(self, number: int) -> _Event:
        one_guard = self._chance(0.4, _Focus.AFTER_VALUES)
        event = _Event(f"step{number}", one_guard=one_guard, one_action=self._chance(0.2))
        if self._chance(0.7, *_WITNESSES):
            event.parameters, event.guards = [f"p{number}"], [f"p{number}∈0‥2"]
        names = self._read + event.parameters
        if self._chance(0.5, _Focus.BINDERS):
            on_parameter = event.parameters and self._chance(0.7, _Focus.BINDERS)
            draw = self._terms.binding if self._focus is _Focus.BINDERS else self._terms.condition
            condition = draw(names, event.parameters[0] if on_parameter else None)
            event.guards += [*condition.needs, condition.text]
        size = 3 if self._chance(0.2, _Focus.ACTIONS) else self._draw.randint(1, 2)
        for target in self._draw.sample(self._abstract, size):
            read = self._read if self._chance(0.2, _Focus.AFTER_VALUES) else names
            event.actions.append(self._terms.action(target, read))
            event.guards += event.actions[-1].needs
        return event

    def _refined(self, abstract: _Event) -> _Event:
        if self._fate == "kept" and self._chance(0.3):
            more = [] if abstract.name == INITIALISATION else [self._terms.condition(["w", "f"])]
            guards = [guard for term in more for guard in (*term.needs, term.text)]
            return _Event(abstract.name, "extends", guards=guards)
        event = replace(abstract, link="refines", witnesses={}, actions=[])
        event.link *= abstract.name != INITIALISATION
        event.one_guard ^= self._chance(0.2)
        words = dict(self._mirror)
        if abstract.parameters and self._chance(0.6, *_WITNESSES):
            value = self._drop_parameter(abstract, event)
            words[abstract.parameters[0]] = rewritten(value, self._mirror)
        event.guards = [rewritten(guard, words) for guard in event.guards]
        for action in abstract.actions:
            if action.target == "v" and self._fate != "kept":
                self._replace_action(action, event, words)
            elif action.operator != "≔" and self._chance(0.2):
                value = rewritten(action.example, words)
                event.actions.append(Action(action.target, "≔", value, value))
            else:
                event.actions.append(replace(action, right=rewritten(action.right, words)))
        return event

    def _drop_parameter(self, abstract: _Event, event: _Event) -> str:
        """The value that stands for it. The event gets the witness, and guards for that value."""
        (name,) = abstract.parameters
        stored = [
            action
            for action in abstract.actions
            if action.operator == "≔"
            and action.target in ("x", "y")
            and name not in WORD.findall(action.right)
        ]
        event.parameters = []
        if self._focus is _Focus.BINDERS:
            value = Term(self._terms.leaf(["f"]))
            witness = f"{name}={value.text}"
        elif stored and self._chance(0.5, _Focus.AFTER_VALUES):
            action = max(stored, key=lambda each: len(each.needs))
            value, witness = Term(action.right, action.needs), f"{name}={action.target}'"
        elif self._chance(0.3):
            event.parameters = [other := name.replace("p", "q")]
            value, witness = Term(f"(2−{other})", (f"{other}∈0‥2",)), f"{name}+{other}=2"
        else:
            value = self._terms.number(self._draw.choice((self._read, ["f"], ["f", "d"])))
            loose = f"{name}≥{value.text}∧{name}≤{value.text}"
            witness = loose if self._chance(0.25) else f"{name}={value.text}"
        event.witnesses[name] = witness
        event.guards = [*value.needs, *abstract.guards[1:]]
        return value.text

    def _replace_action(self, action: Action, event: _Event, words: dict[str, str]) -> None:
        if self._fate == "dropped":
            if action.operator != "≔":
                event.witnesses["v'"] = f"v'={rewritten(action.example, words)}"
        elif action.operator == "≔":
            value = f"2−{rewritten(action.right, words)}"
            event.actions.append(Action("w", "≔", value, value))
        else:
            event.actions.append(Action("w", ":∣", _bounded(action.before_after, words), "0"))
            event.witnesses["v'"] = self._draw.choice(("v'=2−w'", "v'+w'=2"))

    def _slip(self, above: list[_Event], below: list[_Event], gluing: list[str]) -> None:
        """One change that is likely to be wrong. Whether it is, only a run can tell."""
        draw, terms, names = self._draw, self._terms, [*self._concrete, "f"]
        event = draw.choice(above[1:] if self._chance(0.12) else below[1:])
        names = names if event in below else self._read
        places = {
            "lost guard": [
                n for n, g in enumerate(event.guards) if g[:1] not in "pq" or "‥" not in g
            ],
            "late guard": range(len(event.guards) - 1),
            "lost action": range(len(event.actions)),
            "other action": range(len(event.actions)),
            "other witness": range(len(event.witnesses)),
        }
        kinds = ["other witness", *places]
        if self._focus is not _Focus.NONE:
            kinds += ["lost guard" if self._focus in _WITNESSES else "other action"] * 20
        kind = draw.choice([k for k in kinds if places[k]] + ["action", "invariant", "theorem"])
        at = draw.choice(places.get(kind, [0]))
        if kind == "lost guard":
            event.guards = [guard for guard in event.guards if guard != event.guards[at]]
        elif kind == "late guard":
            event.guards = [*event.guards[:at], *event.guards[at + 1 :], event.guards[at]]
        elif kind == "lost action":
            del event.actions[at]
        elif kind == "other action":
            event.actions[at] = terms.action(event.actions[at].target, names)
        elif kind == "other witness":
            name = list(event.witnesses)[at]
            lower = f"{name}∈{terms.number(names).text}‥2"
            event.witnesses[name] = draw.choice((lower, f"{name}={terms.number(names).text}", "⊤"))
        elif kind == "action":
            action = terms.action("x", names)
            event.actions = [*(a for a in event.actions if a.target != "x"), action]
        elif kind == "invariant":
            gluing.append(terms.condition([*self._concrete, "f"]).text)
        else:
            event.theorem = terms.condition(names).text

    def _clashing_names(self, events: Sequence[str]) -> dict[str, str]:
        """New names. One hides another only in a formula or event that doesn't use the other."""
        draw = self._draw
        taken = draw.sample(_DECLARED, 3) if self._chance(0.25) else []
        names = dict(zip(taken, draw.sample(_SOLVER_WORDS, 3), strict=False))

        def hide(name: str, scope: str, candidates: Sequence[str]) -> None:
            used = WORD.findall(_renamed(scope, names).replace("'", ""))
            if free := [new for c in candidates if (new := names.get(c, c)) not in used]:
                names[name] = draw.choice(free)

        for text in events:
            for name in dict.fromkeys(w for w in WORD.findall(text) if w[0] in "pq"):
                if self._chance(0.15):
                    hide(name, text, draw.choice((("B", "d", "b1", "f", "v", "w"), _SOLVER_WORDS)))
        for name, formula in self._terms.binders.items():
            # A parameter may have been replaced by a term, so the whole clause is the scope.
            scope = "".join(_bodies(name, "".join(events))) + formula
            others = draw.choice((("A",), _DECLARED, _SOLVER_WORDS))
            hide(name, scope, ("B",) if self._chance(0.3, _Focus.BINDERS) else others)
        return names


def _bodies(name: str, text: str) -> Iterator[str]:
    return (clause for clause in text.split("@") if name in WORD.findall(clause))


def _bounded(before_after: str, words: dict[str, str]) -> str:
    return f"w'∈0‥2∧{rewritten(before_after, words)}"


def _renamed(text: str, names: dict[str, str]) -> str:
    """The text with new names, also where they are primed or label a witness."""
    words = names | {f"{old}'": f"{new}'" for old, new in names.items()}
    return rewritten(text.replace("@", "@ "), words).replace("@ ", "@")


def _machine(
    heading: str, variables: Sequence[str], invariants: Sequence[str], events: Sequence[_Event]
) -> str:
    clauses = "".join(f"  @inv{n} {invariant}\n" for n, invariant in enumerate(invariants, 1))
    clauses = clauses and f"invariants\n{clauses}"
    body = "".join(map(str, events))
    return f"machine {heading}\nvariables {' '.join(variables)}\n{clauses}events\n{body}end\n"
