"""What may be both provable and enough for a goal: its generalisations, and the usual laws."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from itertools import permutations

from eventb.formula import (
    ARROWS,
    INT,
    Apply,
    Binder,
    Formula,
    Name,
    Op,
    PowerType,
    ProductType,
    Type,
    conj,
    conjuncts,
    forall,
    free_names,
    fresh_name,
    implies,
    make,
    relation_type,
    replaced,
    substitute,
    typed_predicate,
    walk,
)
from eventb.sequents import Sequent

_MOST_SUBJECTS = 3
_EACH, _PAIRS = "∀{k}·{k}∈{D} ⇒ ", "∀{i},{j}·{i}∈{D} ∧ {j}∈{D} ∧ "
_OF_A_SEQUENCE = (
    _EACH + "{f}({k})>0",
    _EACH + "{f}({k})≥0",
    _EACH + "{f}({k})≥{k}",
    _EACH + "{f}({k})>{k}",
    _EACH + "{f}({k})≤{k}",
    _PAIRS + "{i}≤{j} ⇒ {f}({i})≤{f}({j})",
    _PAIRS + "{i}<{j} ⇒ {f}({i})<{f}({j})",
    _PAIRS + "{i}≤{j} ⇒ {f}({i})≥{f}({j})",
    _PAIRS + "{i}<{j} ⇒ {f}({i})>{f}({j})",
)
_OF_TWO_SEQUENCES = (_EACH + "{f}({k})≤{g}({k})", _EACH + "{f}({k})={g}({k})")
_OF_A_RELATION = ("{f};{f}⊆{f}", "{f}∩id=∅", "{f}∩{f}∼=∅", "{f}∼⊆{f}")
_OF_TWO_RELATIONS = (
    "dom({f})⊆dom({g})",
    "ran({f})⊆ran({g})",
    "{g};{f}⊆{f}",
    "{f};{g}⊆{f}",
    "{f}⊆{g}",
)
_OF_A_RELATION_AND_A_SET = ("{f}[{A}]⊆{A}",)
_OF_A_COUNTED_SET = ("finite({A})", "{A}≠∅")
_OF_TWO_COUNTED_SETS = ("{A}∩{B}≠∅", "{A}⊆{B}", "card({A})≤card({B})")


class Conjectures:
    """For one sequent. A bound name in them is none of those `taken`."""

    def __init__(self, sequent: Sequent, taken: Container[str]) -> None:
        self._sequent, self._taken = sequent, taken
        self._facts = [part for each in sequent.hypotheses for part in conjuncts(each)]
        self._domains: dict[Formula, Formula] = {}
        for fact in self._facts:
            match fact:
                case Apply(Op.IN, (Name() as name, Apply(op, (source, _)))) if op in ARROWS:
                    if ARROWS[op].functional:
                        whole = source if ARROWS[op].total else make(Op.DOM, name)
                        self._domains.setdefault(name, whole)
        own = free_names(sequent.goal)
        near = [*sequent.local, *(h for h in self._facts if own.keys() & free_names(h).keys())]
        self._near = [sequent.goal, *near]
        names = (name for each in self._near for name in free_names(each).values())
        self._names = [name for name in dict.fromkeys(names) if not name.is_carrier]

    def __iter__(self) -> Iterator[Formula]:
        yield from self._of_sequences()
        yield from self._of_relations()
        yield from self._of_counted_sets()
        yield from self._generalised()

    def _of_sequences(self) -> Iterator[Formula]:
        numeric = self._of_type(relation_type(INT, INT))
        sequences = [name for name in numeric if name in self._domains]
        for f in sequences:
            yield from self._stated(_OF_A_SEQUENCE, f=f, D=self._domains[f])
        for f, g in permutations(sequences, 2):
            if self._domains[f] == self._domains[g]:
                yield from self._stated(_OF_TWO_SEQUENCES, f=f, g=g, D=self._domains[f])

    def _of_relations(self) -> Iterator[Formula]:
        for type_ in dict.fromkeys(name.type for name in self._names):
            match type_:
                case PowerType(ProductType(left, right)) if left == right:
                    relations = self._of_type(type_)
                    for f in (f for f in relations if left != INT or f not in self._domains):
                        yield from self._stated(_OF_A_RELATION, f=f)
                        for g in (g for g in relations if g != f):
                            yield from self._stated(_OF_TWO_RELATIONS, f=f, g=g)
                        for members in self._of_type(PowerType(left)):
                            yield from self._stated(_OF_A_RELATION_AND_A_SET, f=f, A=members)

    def _of_counted_sets(self) -> Iterator[Formula]:
        counted = [
            term.args[0]
            for each in self._near
            for term in _free_terms(each, Op.CARD, Op.FINITE)
            if not (isinstance(term.args[0], Name) and term.args[0].is_carrier)
        ]
        sets = list(dict.fromkeys(counted))[:_MOST_SUBJECTS]
        for members in sets:
            yield from self._stated(_OF_A_COUNTED_SET, A=members)
        for a, b in permutations(sets, 2):
            if a.type == b.type:
                yield from self._stated(_OF_TWO_COUNTED_SETS, A=a, B=b)

    def _generalised(self) -> Iterator[Formula]:
        """Each conjunct of the goal, said of every argument of a function and not just of one."""
        for part in conjuncts(self._sequent.goal):
            for call in _free_terms(part, Op.CALL):
                function, argument = call.args
                if function in self._domains and argument.type == INT:
                    every = Name(fresh_name("k", self._taken), INT)
                    claim = replaced(part, {argument: every})
                    yield forall(
                        [every], implies(make(Op.IN, every, self._domains[function]), claim)
                    )

    def _of_type(self, type_: Type) -> list[Name]:
        return [name for name in self._names if name.type == type_][:_MOST_SUBJECTS]

    def _stated(self, templates: Sequence[str], **values: Formula) -> Iterator[Formula]:
        spelling = {key: fresh_name(key, self._taken) for key in (*values, "i", "j", "k")}
        env = {spelling[key]: value.type for key, value in values.items() if value.type}
        terms = {spelling[key]: value for key, value in values.items()}
        for template in templates:
            yield substitute(typed_predicate(template.format(**spelling), env), terms)


def _free_terms(formula: Formula, *ops: Op) -> Iterator[Apply]:
    bound = {name.name for node in walk(formula) if isinstance(node, Binder) for name in node.names}
    for node in walk(formula):
        if isinstance(node, Apply) and node.op in ops and bound.isdisjoint(free_names(node)):
            yield node


def closed(claim: Formula, local: Sequence[Formula], known: Container[str]) -> Formula:
    """The claim for all values of the names not `known`, under what `local` says of them."""
    loose = {key for key in free_names(claim) if key not in known}
    premises: list[Formula] = []
    while premises != (linked := [each for each in local if loose & free_names(each).keys()]):
        premises = linked
        loose.update(key for each in linked for key in free_names(each) if key not in known)
    body = implies(conj(premises), claim)
    names = free_names(body)
    taken, values = set(names), {}
    for key in (key for key in names if key in loose):
        stem = key.rstrip("'")  # Only an action may use a primed name.
        spelling = key if stem == key else fresh_name(f"{stem}_new", taken)
        taken.add(spelling)
        values[key] = Name(spelling, names[key].type)
    return forall(values.values(), substitute(body, values))
