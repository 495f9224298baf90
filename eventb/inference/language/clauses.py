"""The short clauses that hold in every reachable state met, and not in a given one.

A clause holds if it has a true literal in each row: a state with values for the bound variables.
So the clauses are the hitting sets of the rows. Only the rows that refuted a guess are kept.
"""

from __future__ import annotations

from bisect import bisect
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice, product
from math import prod
from typing import NamedTuple

from eventb.evaluator import Value, samples
from eventb.formula import INT, Formula, Name, free_names
from eventb.inference.language.signature import element_type
from eventb.inference.language.tables import BOUND, Binding, StateTable
from eventb.inference.language.vocabulary import AtomVocabulary

_WIDEST_SORT = 7
_FAR = -1009, 1009
_MOST_BINDINGS = 700
_MOST_BAD_BINDINGS = 120
_MOST, _FEWEST = 240, 24
"""Clauses to choose among: in all, and for each binding."""
PER_VARIABLE = 0.35


class Literal(NamedTuple):
    atom: Formula
    positive: bool


@dataclass(frozen=True, slots=True)
class UniversalClause:
    """For all values of the variables in their sorts, one of the literals is true."""

    variables: tuple[tuple[Name, Formula], ...]
    literals: tuple[Literal, ...]


class Effort:
    """The steps that the search for a clause may still take, and what that may cost."""

    def __init__(self, steps: int, cost: float) -> None:
        self.steps, self.cost = steps, cost


class _Rows:
    """The rows of a table that share their values for the bound variables."""

    def __init__(
        self, table: StateTable, binding: Binding, valid: int, literals: Sequence[Literal]
    ):
        self.table, self.binding, self.valid = table, binding, valid
        self._literals = literals
        self._masks: list[int | None] = [None] * len(literals)

    def true(self, index: int) -> int:
        mask = self._masks[index]
        if mask is None:
            atom, positive = self._literals[index]
            mask = self._masks[index] = self.table.column(atom, self.binding).get(positive, 0)
        return mask


class ClauseTemplate:
    """The clauses over variables of some sorts."""

    def __init__(self, vocabulary: AtomVocabulary, sorts: Sequence[Formula]) -> None:
        self._vocabulary = vocabulary
        self._bound = {
            Name(f"{BOUND}{vocabulary.sorts.index(s)}.{sorts[:i].count(s)}", element_type(s)): s
            for i, s in enumerate(sorts)
        }
        atoms = vocabulary.atoms(self._bound)
        # A literal's opposite has its index but for the last bit.
        self._literals = [Literal(atom.formula, sign) for atom in atoms for sign in (True, False)]
        self._costs = [cost for atom in atoms for cost in atom.costs]
        order = sorted(range(len(self._costs)), key=self._costs.__getitem__)
        self._prices = [self._costs[index] for index in order]
        self._cheapest = list(accumulate((1 << index for index in order), initial=0))
        self._mentions: Counter[str] = Counter()
        for index, atom in enumerate(atoms):
            for name in free_names(atom.formula):
                self._mentions[name] |= 3 << 2 * index
        self._tables: dict[StateTable, list[_Rows]] = {}
        self._good: list[_Rows] = []
        self._learnt: list[int] = []
        """For each row that refuted a guess, its true literals."""
        self._bad: tuple[StateTable, list[int]] | None = None

    def separating(
        self,
        good: Sequence[StateTable],
        bad: StateTable,
        length: int,
        without: Collection[str],
        effort: Effort,
    ) -> Iterator[tuple[UniversalClause, float]]:
        """Minimal clauses of at most that length that lack some names, each with its cost."""
        self._tables = {table: self._tables.get(table) or self._rows(table) for table in good}
        self._good = [rows for table in good for rows in self._tables[table]]
        barred = 0
        for name in without:
            barred |= self._mentions[name]
        seen: set[frozenset[int]] = set()
        ways = list(dict.fromkeys(false & ~barred for false in self._false_in(bad)))
        for turn, allowed in enumerate(ways):
            # No binding may take the steps of all those after it.
            kept = effort.steps - min(effort.steps, 2 * effort.steps // (len(ways) - turn))
            effort.steps -= kept
            rows = sorted({row & allowed for row in self._learnt}, key=int.bit_count)
            hitting = self._hitting((), allowed, allowed, rows, length, effort)
            for chosen in islice(filter(self._is_fit, hitting), max(_FEWEST, _MOST // len(ways))):
                if frozenset(chosen) not in seen:
                    seen.add(frozenset(chosen))
                    literals = tuple(self._literals[index] for index in sorted(chosen))
                    yield UniversalClause(tuple(self._bound.items()), literals), self._cost(chosen)
            effort.steps += kept

    def _cost(self, chosen: Sequence[int]) -> float:
        return sum([self._costs[index] for index in chosen]) + PER_VARIABLE * len(self._bound)

    def _false_in(self, bad: StateTable) -> list[int]:
        """For each way to bind the variables in the one bad state, the literals that are false."""
        if self._bad is None or self._bad[0] is not bad:
            found = []
            for rows in islice(filter(self._is_sorted, self._rows(bad)), _MOST_BAD_BINDINGS):
                found.append(sum(rows.true(i) << (i ^ 1) for i in range(len(self._literals))))
            self._bad = bad, found
        return self._bad[1]

    def _is_sorted(self, rows: _Rows) -> bool:
        """Whether it is the first of the bindings that differ only in the variables' names."""
        last: dict[Formula, Value] = {}
        for name, sort in self._bound.items():
            if last.get(sort, value := rows.binding[name.name]) > value:
                return False
            last[sort] = value
        return True

    def _rows(self, table: StateTable) -> list[_Rows]:
        ranges = [list(self._range(table, sort).items()) for sort in self._bound.values()]
        while prod(map(len, ranges)) > _MOST_BINDINGS:
            max(ranges, key=len).pop()
        found = []
        for choice in product(*ranges):
            valid = table.all
            for _, where in choice:
                valid &= where
            if valid:
                binding = {n.name: v for n, (v, _) in zip(self._bound, choice, strict=True)}
                found.append(_Rows(table, binding, valid, self._literals))
        return found

    def _range(self, table: StateTable, sort: Formula) -> dict[Value, int]:
        """The values that a variable takes, each with the states in which the sort has it."""
        sets = table.column(sort, {})
        counts: Counter[Value] = Counter()
        for members, where in sets.items():
            counts.update(dict.fromkeys(samples(members, _WIDEST_SORT), where.bit_count()))
        if element_type(sort) == INT:
            # Of a wide range of numbers, those matter that the state holds.
            for name in self._vocabulary.names:
                for value, where in table.column(name, {}).items():
                    for number in set(_numbers_in(value)):
                        counts[number] += 2 * where.bit_count()
        # A far value refutes the clauses that leave an endless variable unconfined.
        far = _FAR if element_type(sort) == INT else ()
        values = [*far, *(value for value, _ in counts.most_common(40))]
        held = ((value, table.having(sort, value, {})) for value in values)
        return dict(islice((each for each in held if each[1]), _WIDEST_SORT + len(far)))

    def _hitting(
        self,
        chosen: tuple[int, ...],
        every: int,
        allowed: int,
        rows: list[int],
        room: int,
        effort: Effort,
    ) -> Iterator[tuple[int, ...]]:
        """The ways to add `room` literals at most. `rows` are those that `chosen` doesn't hit."""
        effort.steps -= 1 + len(rows) // 16
        if not rows:
            effort.steps -= 10
            if (row := self._refutation(chosen, every)) is None:
                yield chosen
                return
            rows = [row]
        if not room:
            return
        # The last literal must bring in each variable that the others lack.
        if room == 1:
            bits = sum(1 << index for index in chosen)
            for mentions in (self._mentions[name.name] for name in self._bound):
                allowed &= allowed if bits & mentions else mentions
        spare = effort.cost - self._cost(chosen)
        choices = allowed = allowed & self._cheapest[bisect(self._prices, spare)]
        if room == 1:
            for row in rows:
                if not (choices := choices & row):
                    return
        else:
            choices = min((row & allowed for row in rows), key=int.bit_count)
        hit, known = sum(1 << index for index in chosen), len(self._learnt)
        while choices and effort.steps > 0:
            bit = choices & -choices
            allowed &= ~bit
            choices &= ~bit
            rest = [row for row in rows if not row & bit]
            more = (*chosen, bit.bit_length() - 1)
            yield from self._hitting(more, every, allowed, rest, room - 1, effort)
            for row in self._learnt[known:]:
                if not row & hit:
                    rows = [*rows, row]
                    choices &= row if room == 1 else choices
            known = len(self._learnt)

    def _open(self, chosen: Sequence[int]) -> tuple[_Rows, int] | None:
        """Some rows in which none of the literals is true."""
        for place, rows in enumerate(self._good):
            left = rows.valid
            for index in chosen:
                left &= ~rows.true(index)
            if left:
                self._good.insert(0, self._good.pop(place))
                return rows, left
        return None

    def _refutation(self, chosen: Sequence[int], allowed: int) -> int | None:
        """A row that refutes the clause: one as near to the bad state as a greedy choice gets."""
        if (found := self._open(chosen)) is None:
            return None
        rows, left = found
        masks = [rows.true(index) for index in range(len(self._literals))]
        for index, mask in enumerate(masks):
            if allowed >> index & 1:
                left = left & ~mask or left
        left &= -left
        row = sum(1 << index for index, mask in enumerate(masks) if mask & left)
        self._learnt.append(row)
        return row

    def _is_fit(self, chosen: tuple[int, ...]) -> bool:
        """Whether the clause uses each bound variable, speaks of the state, and is minimal."""
        bits = sum(1 << index for index in chosen)
        return (
            all(bits & self._mentions[name.name] for name in self._bound)
            and any(bits & self._mentions[name] for name in self._vocabulary.variables)
            and all(self._open(chosen[:i] + chosen[i + 1 :]) for i in range(len(chosen)))
        )


def _numbers_in(value: Value) -> Iterator[int]:
    if type(value) is int:
        yield value
    elif isinstance(value, tuple | frozenset):
        for part in value:
            yield from _numbers_in(part)
