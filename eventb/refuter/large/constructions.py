"""States with a function that axioms define for infinitely many arguments.

The search sees a stand-in. The state gets the real function, which the evaluator computes. What
the axioms say of all arguments is left in doubt, to be proved from what holds of that function.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from eventb.formula import TOP, Apply, Formula, Name, Op, free_names
from eventb.refuter.attempts import Solution
from eventb.refuter.encoding.unknowns import names_in, typing
from eventb.refuter.large.definitions import Definition
from eventb.refuter.large.folds import folds
from eventb.refuter.large.judging import Proves, judged
from eventb.refuter.large.miniatures import from_miniatures
from eventb.refuter.large.recursion import recursion
from eventb.refuter.models import satisfy
from eventb.refuter.solver import Limits
from eventb.sequents import Assumptions, Sequent


def from_constructions(
    conjuncts: Sequence[Formula], limits: Limits, proves: Proves
) -> Iterator[Solution]:
    definitions = _definitions(conjuncts)
    if not definitions:
        return
    names = {key: name for each in conjuncts for key, name in names_in(each).items()}
    sketch = list(conjuncts)
    for definition in definitions:
        del names[definition.name.name]
        sketch = definition.sketch(sketch)
    sketch[:0] = map(typing, names.values())
    small = satisfy(sketch, limits, tolerant=True)
    for found in [small] if small else from_miniatures(sketch, limits):
        state = dict(found.state)
        for definition in definitions:
            state[definition.name.name] = definition.value(dict(state))
        axioms = {axiom for definition in definitions for axiom in definition.axioms}
        solution = judged(conjuncts, state, limits, axioms)
        if solution is None:
            continue
        defined = {definition.name.name for definition in definitions}
        certain = [
            c for c in conjuncts if c not in solution.doubts and defined.isdisjoint(free_names(c))
        ]
        facts: list[Formula] = []
        for definition in definitions:
            given = Assumptions(None, (*certain, *facts))
            if not all(c == TOP or proves(Sequent(given, (), c)) for c in definition.conditions):
                return
            facts += definition.facts(state)
        yield replace(solution, facts=tuple(facts))


def _definitions(conjuncts: Sequence[Formula]) -> list[Definition]:
    """The functions that can be constructed, each resting only on those before it."""
    found: dict[str, Definition] = {}
    used: set[str] = set()
    for conjunct in conjuncts:
        match conjunct:
            case Apply(Op.IN, (Name(key) as name, Apply(Op.TOTAL_FUNCTIONS) as arrow)):
                if key in used or key in free_names(arrow):
                    continue
                if definition := folds(name, arrow, conjuncts) or recursion(name, arrow, conjuncts):
                    found[key] = definition
                    used.update(definition.reads, [key])
    return list(found.values())
