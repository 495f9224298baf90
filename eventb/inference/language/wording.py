"""Clauses as a modeller would write them: `a ∩ b = ∅`, one premise for several conclusions, `⇔`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from eventb.drafting.simplification import negated
from eventb.evaluator import is_total
from eventb.formula import (
    BOOL,
    MIRRORED,
    Apply,
    Binder,
    Formula,
    GivenType,
    Name,
    Op,
    conj,
    disj,
    empty_set,
    forall,
    free_names,
    implies,
    is_type_set,
    make,
    maplet_leaves,
    substitute,
    walk,
)
from eventb.inference.language.clauses import Literal, UniversalClause
from eventb.inference.language.signature import MachineSignature, columns

_PARTIAL = (Op.CALL, Op.CARD, Op.MIN, Op.MAX, Op.DIV, Op.MOD, Op.EXP)


def partiality(formula: Formula) -> int:
    """How many of its terms may be ill defined. What makes one well defined has fewer."""
    return len({node for node in walk(formula) if isinstance(node, Apply) and node.op in _PARTIAL})


class Wording:
    def __init__(self, signature: MachineSignature) -> None:
        self._signature = signature
        machine = signature.machine
        self._taken = set(machine.types)
        self._letters: dict[object, list[str]] = {}
        """The author's own names for values of each type."""
        binders = (n for c in machine.invariants for n in walk(c.formula) if isinstance(n, Binder))
        used = [(name.name, name.type) for binder in binders for name in binder.names]
        used += [entry for event in machine.events.values() for entry in event.parameters.items()]
        for name, type_ in used:
            self._letters.setdefault(type_, []).append(name)

    def of(self, clause: UniversalClause) -> Formula:
        literals = sorted(clause.literals, key=lambda each: self._turn(each, clause))
        # A literal may guard a partial one, so it must stay before it.
        guarded = any(self._risk(each.atom) for each in literals)
        cut = len(literals) - 1
        while cut > 1 and not guarded and self._is_alternative(literals[cut - 1], literals[-1]):
            cut -= 1
        if len(literals) == 2 and all(_is_emptiness(self._text(each)) for each in literals):
            cut = 0
        return self._quantified(clause, literals[:cut], disj(map(self._text, literals[cut:])))

    def merged(
        self, clauses: Sequence[UniversalClause]
    ) -> Iterator[tuple[Formula, list[UniversalClause]]]:
        """Fewer formulas that say the same, each with the clauses that it stands for."""
        left = list(clauses)
        for one, other in combinations(clauses, 2):
            opposite = {Literal(atom, not positive) for atom, positive in other.literals}
            alike = one.variables == other.variables and set(one.literals) == opposite
            if alike and len(opposite) == 2 and one in left and other in left:
                left = [each for each in left if each not in (one, other)]
                yield self._equivalence(one), [one, other]
        while left:
            premises, group = max(self._groups(left), key=lambda entry: len(entry[1]))
            left = [each for each in left if each not in group]
            if len(group) == 1:
                yield self.of(group[0]), group
            else:
                own = [self._text(x) for each in group for x in each.literals if x not in premises]
                yield self._quantified(group[0], premises, _all_of(own)), group

    def _groups(
        self, clauses: Sequence[UniversalClause]
    ) -> Iterator[tuple[list[Literal], list[UniversalClause]]]:
        """The clauses that differ in their conclusion alone, after the literals that they share."""
        yield [], [clauses[0]]
        for clause in clauses:
            literals = sorted(clause.literals, key=lambda each: self._turn(each, clause))
            for last in reversed(literals if len(literals) > 1 else ()):
                shared = [each for each in literals if each != last]
                group = [
                    other
                    for other in clauses
                    if other.variables == clause.variables
                    and len(other.literals) == len(literals)
                    and set(shared) < set(other.literals)
                ]
                yield shared, group

    def _equivalence(self, clause: UniversalClause) -> Formula:
        first, second = sorted(clause.literals, key=lambda each: not _is_flag(each.atom))
        if first.positive:
            first, second = _opposite(first), _opposite(second)
        return self._quantified(clause, [], make(Op.IFF, first.atom, self._text(second)))

    def _turn(self, literal: Literal, clause: UniversalClause) -> tuple[int, bool, bool, bool]:
        """Where a literal stands: what binds a variable or picks a control state comes first."""
        atom = literal.atom
        binds = isinstance(atom, Apply) and atom.op is Op.IN and not literal.positive
        about_state = not set(self._signature.variables).isdisjoint(free_names(atom))
        picks = isinstance(atom, Apply) and atom.op is Op.EQ and self._is_listed(atom.args[1])
        return self._risk(atom), _concludes(literal), not (binds and about_state), not picks

    def _is_alternative(self, literal: Literal, last: Literal) -> bool:
        """Whether it reads better after the `⇒`, with the last. A control state is a premise."""
        match literal.atom, last.atom:
            case Apply(Op.EQ, (left, right)), Apply(_, (other, *_)) if self._is_listed(right):
                return _concludes(literal) and left == other
        return _concludes(literal)

    def _risk(self, atom: Formula) -> int:
        """How many of its terms may need another literal to be well defined."""
        safe = {
            node
            for node in walk(atom)
            if isinstance(node, Apply) and node.op is Op.CALL
            if self._signature.is_total(node.args[0])
            if is_type_set(self._signature.sides(node.args[0])[0]) or isinstance(node.args[1], Name)
        }
        return partiality(atom) - len(safe)

    def _is_listed(self, term: Formula) -> bool:
        return term.type is not None and term in self._signature.members.get(term.type, ())

    def _text(self, literal: Literal) -> Formula:
        formula = literal.atom if literal.positive else negated(literal.atom)
        match formula:
            case Apply(Op.NE, (left, right)) if self._is_listed(right) and right.type:
                others = [each for each in self._signature.members[right.type] if each != right]
                return make(Op.EQ, left, others[0]) if len(others) == 1 else formula
            case Apply(Op.GE | Op.LT as op, (left, right)):
                changes = self._signature.variables
                fixed = [free_names(side).keys().isdisjoint(changes) for side in (left, right)]
                if (fixed[0] and not fixed[1]) or (op is Op.GE and fixed[0] == fixed[1]):
                    return make(MIRRORED[op], right, left)
        return formula

    def _quantified(
        self, clause: UniversalClause, before: Sequence[Literal], goal: Formula
    ) -> Formula:
        premises = [self._text(_opposite(each)) for each in before]
        ranges = [
            make(Op.IN, name, sort)
            for name, sort in clause.variables
            if not is_type_set(sort) and not any(self._confines(p, name, sort) for p in premises)
        ]
        body = implies(conj([*ranges, *premises]), goal)
        alone = len(clause.variables) == 1 and not ranges
        if alone and (plain := _by_sets(clause.variables[0][0], premises, goal)):
            return plain
        bound = [name for name in free_names(body).values() if name in dict(clause.variables)]
        taken = self._taken | {n.name for b in walk(body) if isinstance(b, Binder) for n in b.names}
        names: dict[str, Name] = {}
        for name in bound:
            letter = next(each for each in self._names_for(name) if each not in taken)
            taken.add(letter)
            names[name.name] = Name(letter, name.type)
        return forall(names.values(), substitute(body, names))

    def _confines(self, premise: Formula, name: Name, sort: Formula) -> bool:
        match premise:
            case Apply(Op.IN, (element, Name() as members)):
                sorts = columns(self._signature.elements_of(members))
                return (name, sort) in zip(maplet_leaves(element), sorts, strict=False)
        return False

    def _names_for(self, name: Name) -> Iterator[str]:
        yield from self._letters.get(name.type, ())
        stem = name.type.name[0].lower() if isinstance(name.type, GivenType) else "i"
        stem = stem if stem.isascii() and stem.isalpha() else "x"
        yield from "ijk" if stem == "i" else stem
        yield from (f"{stem}{number}" for number in range(1, len(self._taken) + 40))


def _opposite(literal: Literal) -> Literal:
    return Literal(literal.atom, not literal.positive)


def _is_flag(atom: Formula) -> bool:
    return isinstance(atom, Apply) and atom.op is Op.EQ and atom.args[0].type == BOOL


def _concludes(literal: Literal) -> bool:
    """Whether it reads better after the `⇒`. A flag reads as well either way."""
    match literal.atom:
        case Apply(Op.EQ, (_, Apply(Op.TRUE | Op.FALSE))):
            return False
    return literal.positive


def _is_emptiness(formula: Formula) -> bool:
    match formula:
        case Apply(Op.EQ, (_, Apply(Op.EMPTY))):
            return True
    return False


def _joined(op: Op, sets: Sequence[Formula]) -> Formula:
    return make(op, *sets) if len(sets) > 1 else sets[0]


def _all_of(conclusions: Sequence[Formula]) -> Formula:
    """Their conjunction, with `a ∪ b = ∅` for two sets that are empty."""
    empty = [c.args[0] for c in conclusions if isinstance(c, Apply) and _is_emptiness(c)]
    named = [each for each in empty if isinstance(each, Name) and each.type == empty[0].type]
    if len(named) < 2:
        return conj(conclusions)
    nothing = empty_set(named[0].type)
    rest = [c for c in conclusions if c not in [make(Op.EQ, each, nothing) for each in named]]
    return conj([make(Op.EQ, make(Op.UNION, *named), nothing), *rest])


def _by_sets(name: Name, premises: Sequence[Formula], goal: Formula) -> Formula | None:
    """The clause without its one variable, if that only occurs as a member of sets."""
    inside: list[Formula] = []
    outside: list[Formula] = []
    rest = []
    denied = goal.args if isinstance(goal, Apply) and goal.op is Op.OR else (goal,)
    for each in (*premises, *map(negated, denied)):
        match each:
            case _ if name.name not in free_names(each):
                rest.append(each)
            case Apply(Op.IN | Op.NOT_IN as op, (x, members)) if x == name and is_total(members):
                if name.name in free_names(members):
                    return None
                (inside if op is Op.IN else outside).append(members)
            case _:
                return None
    if not inside:
        return None
    common = _joined(Op.INTER, inside)
    if not outside:
        return implies(conj(rest), make(Op.EQ, common, empty_set(common.type)))
    return implies(conj(rest), make(Op.SUBSET_EQ, common, _joined(Op.UNION, outside)))
