"""Walks the states that a system reaches on one instance, within bounds that count, not time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from eventb.evaluator import EvaluationError
from eventb.explore.engine.frontiers import ByNovelty, Frontier
from eventb.explore.engine.instances import Instance
from eventb.explore.engine.rules import Moves, Row, Rule
from eventb.explore.engine.system import System, names_used
from eventb.explore.engine.traces import Step, Trace

_WORK_PER_STATE = 25
_MOST_FOLLOWED = 8


@dataclass(frozen=True, slots=True)
class Bounds:
    states: int

    @property
    def work(self) -> int:
        """Ends a search early where each state is costly."""
        return self.states * _WORK_PER_STATE


class Edge(NamedTuple):
    source: Row | None
    """None before the initialisation."""
    rule: Rule
    arguments: Row
    target: Row


class Visit(NamedTuple):
    state: Row | None
    edges: list[Edge]
    complete: bool
    """These are all the steps from the state."""


class Search:
    """Iterate to visit each state once. The first visit is the one before the initialisation.

    The `order` is by novelty unless given. The search goes on past a step only if `admits` it.
    """

    def __init__(
        self,
        system: System,
        instance: Instance,
        bounds: Bounds,
        *,
        order: Frontier | None = None,
        admits: Callable[[Search, Edge], bool] | None = None,
    ) -> None:
        self.system, self.instance = system, instance
        self.visited = 0
        self.work = 0
        self.exhausted = False
        """Every reachable state was visited. Known once the iteration ends."""
        self._bounds, self._admits = bounds, admits
        self._frontier = order or ByNovelty()
        self._arrival: dict[Row, Edge] = {}
        self._paid: dict[int, object] = {}
        self._rules = [(rule, rule.on(instance)) for rule in system.rules]

    def __iter__(self) -> Iterator[Visit]:
        if self.system.start is None:
            return
        complete, bounds = self.system.faithful, self._bounds
        state: Row | None = None
        while True:
            visit = self.visit(state)
            yield visit
            complete &= visit.complete
            for edge in visit.edges:
                complete &= self._arrive(edge)
            state = self._frontier.pop()
            if state is None:
                self.exhausted = complete
                return
            if self.visited >= bounds.states or self.work >= bounds.work:
                return
            self.visited += 1

    def visit(self, state: Row | None) -> Visit:
        """The steps from any state, reached or not."""
        if state is None:
            assert self.system.start is not None
            rules = [(self.system.start, self.system.start.on(self.instance))]
            row: Row = (None,) * len(self.system.variables)
        else:
            rules, row = self._rules, state
        edges, complete, paid = [], True, self._paid
        for rule, moves_from in rules:
            try:
                moves = moves_from(row)
            except EvaluationError:
                complete = False
                continue
            # Paying once a search, remembered or not, keeps results apart from earlier calls.
            if id(moves) not in paid:
                paid[id(moves)] = moves
                self.work += moves.cost
            if not moves.complete:
                complete = False
            if isinstance(moves, Moves):
                for arguments, values in moves.options:
                    target = list(row)
                    for place, value in zip(rule.places, values):  # noqa: B905
                        target[place] = value
                    edges.append(Edge(state, rule, arguments, tuple(target)))
        self.work += 1 + (len(rules) + 2 * len(edges)) // 8
        return Visit(state, edges, complete)

    def _arrive(self, edge: Edge) -> bool:
        """Whether the edge's target could be considered. It is queued if new and admitted."""
        try:
            if edge.target not in self._arrival and (not self._admits or self._admits(self, edge)):
                self._arrival[edge.target] = edge
                self._frontier.push(edge.source, edge.target, edge.rule.places)
        except EvaluationError:
            return False
        return True

    def follow(self, trace: Trace, *, exactly: bool) -> list[Row]:
        """The states in which the trace's events and parameters can end on this system.

        With `exactly`, the variables must take the trace's values too.
        """
        states: Sequence[Row | None] = [None] if self.system.start else []
        reached: list[Row] = []
        for step in trace.steps:
            edges = (e for s in states for e in self.visit(s).edges if e.rule.label == step.event)
            reached = [e.target for e in edges if _agree(step, self.step(e), exactly)]
            states = reached = reached[:_MOST_FOLLOWED]
        return reached

    def path(self, state: Row | None) -> list[Edge]:
        edges = []
        while state is not None:
            edges.append(self._arrival[state])
            state = edges[-1].source
        return edges[::-1]

    def trace(self, state: Row | None, last: Edge | None = None) -> Trace:
        """The steps to a visited state, and then `last`."""
        edges = self.path(state) + ([last] if last else [])
        return Trace(self.instance, tuple(map(self.step, edges)), names_used(self.system.machine))

    def step(self, edge: Edge) -> Step:
        arguments = dict(zip(edge.rule.parameters, edge.arguments, strict=True))
        state = dict(zip(self.system.variables, edge.target, strict=True))
        return Step(edge.rule.label, arguments, state)


def _agree(wanted: Step, step: Step, exactly: bool) -> bool:
    pairs = [(wanted.parameters, step.parameters), *([(wanted.state, step.state)] * exactly)]
    try:
        return all(b.get(name, value) == value for a, b in pairs for name, value in a.items())
    except EvaluationError:
        return False
