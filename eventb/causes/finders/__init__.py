"""The causes that come with their remedies. Each kind has a module, and a place in `FINDERS`."""

from collections.abc import Callable, Iterator

from eventb.causes.cause import Cause
from eventb.causes.finders.abstraction import abstraction_causes
from eventb.causes.finders.actions import actions_among_guards, double_assignments
from eventb.causes.finders.axioms import missing_axioms
from eventb.causes.finders.constant_types import untyped_constants
from eventb.causes.finders.declaration import declaration_causes
from eventb.causes.finders.idle_guards import idle_guards
from eventb.causes.finders.invariants import missing_invariants
from eventb.causes.finders.label import label_causes
from eventb.causes.finders.lemmas import missing_lemmas
from eventb.causes.finders.order import early_theorems, order_causes
from eventb.causes.finders.refines import refines_causes
from eventb.causes.finders.syntax import syntax_causes
from eventb.causes.finders.theorem_marks import theorem_marks
from eventb.causes.finders.variable_types import untyped_variables
from eventb.causes.finders.variant import variant_causes
from eventb.causes.finders.witness import witness_causes
from eventb.causes.situation import Situation

Finder = Callable[[Situation], Iterator[Cause]]
"""Yields a cause only on evidence, and returns at once where it has none. Each has a remedy."""

FINDERS: tuple[Finder, ...] = (
    actions_among_guards,
    syntax_causes,
    label_causes,
    order_causes,
    untyped_constants,
    declaration_causes,
    untyped_variables,
    refines_causes,
    double_assignments,
    missing_lemmas,
    theorem_marks,
    early_theorems,
    witness_causes,
    variant_causes,
    abstraction_causes,
    missing_invariants,
    idle_guards,
    missing_axioms,
)
"""What keeps the model from being read as it was meant comes first."""
