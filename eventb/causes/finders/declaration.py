"""`declaration`: a variable, constant or parameter is used, but not declared."""

from collections.abc import Iterator
from contextlib import suppress

from eventb.causes.cause import Cause, CauseKind, Remedy
from eventb.causes.situation import Situation
from eventb.causes.slips.links import links
from eventb.causes.slips.names import is_misspelling, near_names
from eventb.causes.slips.trials import EditTrial
from eventb.causes.slips.uses import Undeclared, assigns, is_inherited, undeclared
from eventb.causes.slips.written import culprit, written_at, written_in
from eventb.formula import (
    BOOL,
    INT,
    Becomes,
    PowerType,
    Type,
    assignment_names,
    free_names,
    to_text,
)
from eventb.model import INITIALISATION, Edit, Problem, clauses_of, free_label, replacement
from eventb.static import Code, errors_of, try_edits

_PLAINEST: dict[Type, str] = {BOOL: "FALSE", INT: "0"}


def declaration_causes(situation: Situation) -> Iterator[Cause]:
    tried = set()
    for error in situation.errors:
        for found in _lacking(situation, error):
            key = found.name, found.component, found.event
            if key not in tried and not situation.budget.spent:
                tried.add(key)
                yield from _cause(situation, error, found)


def _lacking(situation: Situation, error: Problem) -> Iterator[Undeclared]:
    if error.code == Code.VANISHED and error.element == error.event:
        yield from _inherited_variables(situation, error.component, error.element)
    elif error.code in (Code.UNDECLARED, Code.VANISHED):
        for written in written_at(situation.checked, error)[:1]:
            name = culprit(written, error)
            if (found := undeclared(written, name)) and not is_inherited(situation, written, name):
                yield found


def _inherited_variables(situation: Situation, name: str, label: str) -> Iterator[Undeclared]:
    """The vanished variables that an extended event would inherit a use of."""
    machine = situation.checked.machines[name]
    event = machine.source.event(label)
    assert event and machine.abstract
    above = machine.abstract.events[event.refined[0]]
    used = [each for guard in above.guards for each in free_names(guard.formula)]
    for action in above.actions:
        used += [*(t.name for t in action.assignment.targets), *assignment_names(action.assignment)]
    for each in dict.fromkeys(n for n in used if n in machine.state.vanished):
        uses = tuple(w for w in written_in(situation.checked, name) if each in w.names)
        yield Undeclared(each, "variable", name, None, uses, is_abstract=True)


def _cause(situation: Situation, error: Problem, found: Undeclared) -> Iterator[Cause]:
    name, kind = found.name, found.kind
    edits = _renaming(situation, found) or (_addition(situation, found),)
    after, brought = try_edits(situation.checked, edits)
    if any(
        each.code in (Code.NAME_CLASH, Code.BAD_NAME) and name in each.element for each in brought
    ):
        return
    trial = EditTrial(situation, edits, error.component, found.event)
    doubts = []
    if found.is_abstract and kind == "variable":
        if not _is_initialised(trial, name):
            if not found.assignment:
                return  # It was dropped on purpose, and this clause was overlooked.
            doubts.append(f"Nothing initialises {name}, so you may have meant to drop it.")
        elif not trial.holds and any(
            link.trial.holds for link in links(situation, error.component, error.event or "")
        ):
            return  # The event should not be extended.
        above = situation.project.machine(found.component).refines
        message = f"{found.component} uses {name}, but does not list it again after {above}."
    else:
        if _is_carrier(found, errors_of(after)):
            return
        typed = not any(e.code == Code.UNTYPED and name in e.element.split("/") for e in brought)
        if not (found.is_abstract or edits[1:] or (typed and _is_plain(found))):
            doubts.append(f"The model gives little sign that {name} is meant as a new {kind}.")
        message = (
            f"{name} is used as a {kind} of {found.event or found.component}, but is not declared."
        )
    if edits[1:]:
        message = f"The {kind} {name} is misspelt as {edits[0].label} where it is declared."
    if kind == "variable" and not found.is_abstract and not _is_assigned_first(trial, name):
        doubts.append(f"Nothing says which value {name} starts with.")
        edits += _initialisation(trial, name)
    remedy = Remedy(edits, _reason(found), tuple(doubts), is_reading=not doubts)
    element = f"{found.event}/{name}" if found.event else name
    yield Cause(CauseKind.DECLARATION, found.component, element, message, (remedy,))


def _is_plain(found: Undeclared) -> bool:
    if found.kind == "variable":
        return found.assignment is not None and len(found.uses) > 1
    if len(found.uses) > 1:
        return True
    near = any(is_misspelling(found.name, each) for each in found.uses[0].scope.roles)
    return found.typing is not None and not near


def _is_carrier(found: Undeclared, errors: list[Problem]) -> bool:
    """No edit declares a carrier set, and as a constant it would leave its members untyped."""
    if found.kind != "constant" or not any(e.element == found.name for e in errors):
        return False
    return any(
        before.kind in ("∈", "⊆", "(") and token.text == found.name
        for each in found.uses
        for before, token in zip(each.tokens, each.tokens[1:], strict=False)
    )


def _is_initialised(trial: EditTrial, name: str) -> bool:
    """Whether the initialisation assigns the abstract variable, or inherits an action that does."""
    source = trial.checked.machines[trial.component].source.event(INITIALISATION)
    return _is_assigned_first(trial, name) or bool(source and source.extended)


def _is_assigned_first(trial: EditTrial, name: str) -> bool:
    clauses = written_in(trial.checked, trial.component)
    return any(each.event == INITIALISATION and assigns(each, name) for each in clauses)


def _initialisation(trial: EditTrial, name: str) -> tuple[Edit, ...]:
    """The first value of the variable most like it, or else the plainest of its type.

    Where a PO asks for a value, the search finds it. But no PO asks for a Boolean's.
    """
    situation, machine = trial.situation, trial.checked.machines[trial.component]
    event, type_ = machine.events.get(INITIALISATION), machine.variables.get(name)
    if (
        not event
        or not type_
        or EditTrial(situation, trial.edits, machine.name, event.label).refuted
    ):
        return ()
    values = {
        target.name: to_text(value, spaced=True)
        for each in (action.assignment for action in event.actions)
        if each.kind is Becomes.EQUAL
        for target, value in zip(each.targets, each.values, strict=True)
        if target.type == type_
    }
    plainest = "∅" if isinstance(type_, PowerType) else _PLAINEST.get(type_)
    value = next((values[each] for each in near_names(name, values)), plainest)
    if value is None:
        return ()
    label = free_label(situation.project, "action", machine.name, event.label)
    text = next(written_in(trial.checked, machine.name)).spelled(f"{name} ≔ {value}")
    return (Edit("add", "action", machine.name, event.label, label, text),)


def _reason(found: Undeclared) -> str:
    uses = (found.typing, "types"), (found.assignment, "assigns")
    signs = [f"{each.element} {verb} it" for each, verb in uses if each]
    if found.is_abstract:
        signs.insert(0, f"the abstract {'event' if found.event else 'machine'} has it")
    evidence = ", and ".join(signs) or f"{found.uses[0].element} uses it"
    return f"{found.name} is a {found.kind}: {evidence}"


def _declared(situation: Situation, found: Undeclared) -> list[str]:
    component = situation.project.component(found.component)
    return [each.label for each in clauses_of(component, found.event, found.kind)]


def _renaming(situation: Situation, found: Undeclared) -> tuple[Edit, ...]:
    """The edits that respell a declaration which no clause uses."""
    clauses = [
        w for w in written_in(situation.checked, found.component) if found.event in (None, w.event)
    ]
    for other in _declared(situation, found):
        if is_misspelling(other, found.name) and not any(other in w.names for w in clauses):
            gone = Edit("remove", found.kind, found.component, found.event, other, "")
            return replacement(situation.project, gone, label=found.name)
    return ()


def _addition(situation: Situation, found: Undeclared) -> Edit:
    """The declaration, after that of the name which precedes it above or in the clauses."""
    order: list[str] = []
    machine = situation.checked.machines.get(found.component)
    if machine and machine.abstract and not found.event:
        order += machine.abstract.variables
    elif machine and (event := machine.events.get(found.event or "")):
        order += (name for above in event.abstract for name in above.parameters)
    for each in written_in(situation.checked, found.component):
        if found.event in (None, each.event):
            order += (token.text for token in each.tokens)
    declared, index = _declared(situation, found), None
    with suppress(ValueError):
        earlier = order[: order.index(found.name)]
        index = max((i + 1 for i, each in enumerate(declared) if each in earlier), default=0)
    before = next(iter(declared[index:]), None) if index is not None else None
    return Edit("add", found.kind, found.component, found.event, found.name, "", before)
