"""`invariants`: a variable has no type, because the invariant that declares it is lost."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, permutations

from eventb.causes.cause import Cause, CauseKind, Remedy
from eventb.causes.situation import Situation
from eventb.causes.slips.written import written_in
from eventb.causes.usage_types import error_count, fewest_to_type, variable_types
from eventb.drafting.spelling import declaration, spelled
from eventb.explore import listed
from eventb.formula import BOOL, INT, GivenType, Name, PowerType, Type, free_names, relation_type
from eventb.inference import typings
from eventb.model import Edit, apply_edits, free_label
from eventb.pog import obligations
from eventb.static import CheckedMachine, CheckedProject, Code, errors_of, try_edits

_MOST_TRIED = 8
_MOST_GUESSED = 2
_MOST_CARRIERS = 3


def untyped_variables(situation: Situation) -> Iterator[Cause]:
    codes = Code.UNTYPED, Code.TYPE
    faulty = {e.component for e in situation.errors if e.event is None and e.code in codes}
    for machine in (m for m in situation.checked.machines.values() if m.name in faulty):
        types = variable_types(situation.checked, machine)
        declaring = partial(_declaring, situation.checked, machine)
        names = [Name(each.name, types.get(each.name, INT)) for each in machine.source.variables]
        for index in [i for i, each in enumerate(names) if each.name not in types][:_MOST_GUESSED]:
            guesses = [Name(names[index].name, type_) for type_ in _usual_types(machine)]
            options = [[*names[:index], guess, *names[index + 1 :]] for guess in guesses]
            names = min(options, key=lambda each: error_count(situation.checked, declaring(each)))
        names = fewest_to_type(situation.checked, names, declaring)
        if not (edits := declaring(names)):
            continue
        for index, variable in enumerate(names):
            edits[index] = _strictest(situation, edits, index, variable)
        shown = listed([each.name for each in names])
        have = (
            "have no types: their invariants are" if names[1:] else "has no type: its invariant is"
        )
        name, typing = names[0].name, edits[0].text
        reason = f"nothing shows the whole type of {name}, so {typing} is a guess"
        if name in types:
            reason = f"the model uses {name} at the type {types[name]}, and keeps {typing}"
        remedy = Remedy(tuple(edits), reason)
        message = f"{shown} {have} missing."
        yield Cause(CauseKind.INVARIANTS, machine.name, name, message, (remedy,))


def _usual_types(machine: CheckedMachine) -> list[Type]:
    """First those made of the carrier sets that no invariant uses: the lost one may have."""
    used = {name for each in machine.invariants for name in free_names(each.formula)}
    carriers = [name for context in machine.contexts for name in context.sets]
    sets = [GivenType(name) for name in sorted(carriers, key=used.__contains__)[:_MOST_CARRIERS]]
    scalars: list[Type] = [INT, BOOL, *sets]
    members: list[Type] = [*sets, INT]
    pairs = [*permutations(members, 2), *((each, each) for each in members)]
    return [*scalars, *map(PowerType, members), *(relation_type(*pair) for pair in pairs)]


def _declaring(
    checked: CheckedProject, machine: CheckedMachine, names: Sequence[Name]
) -> list[Edit]:
    """An invariant that types each name, before the first that uses it."""
    stated = [each for each in written_in(checked, machine.name) if each.kind == "invariant"]
    edits: list[Edit] = []
    for name in names:
        label = free_label(apply_edits(checked.project, edits), "invariant", machine.name, None)
        before = next((each.clause.label for each in stated if name.name in each.names), None)
        text = spelled(declaration(name), machine.source)
        edits.append(Edit("add", "invariant", machine.name, None, label, text, before))
    return edits


def _strictest(situation: Situation, edits: Sequence[Edit], index: int, name: Name) -> Edit:
    """The edit, with the strictest typing in its place that is proved."""
    edit = edits[index]
    typed = try_edits(situation.checked, edits)[0]
    machine, errors = typed.machines[edit.machine], len(errors_of(typed))
    for typing in islice(typings(machine, name), _MOST_TRIED):
        if situation.budget.spent:
            break
        stricter = replace(edit, text=spelled(typing, machine.source))
        after = try_edits(situation.checked, [*edits[:index], stricter, *edits[index + 1 :]])[0]
        if len(errors_of(after)) > errors:
            continue
        own = (po for po in obligations(after, edit.machine) if po.label == edit.label)
        if all(situation.prover.prove(po.sequent, quick=True).proved for po in own):
            return stricter
    return edit
