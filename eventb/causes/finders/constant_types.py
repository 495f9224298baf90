"""`axiom`: a constant has no type, because the axiom that declares it is lost."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from eventb.causes.axioms.declarations import ConstantUsage, enumerating
from eventb.causes.axioms.placing import UNJUSTIFIED, stating
from eventb.causes.cause import Cause, CauseKind, Remedy
from eventb.causes.situation import Situation
from eventb.causes.usage_types import constant_types
from eventb.drafting.spelling import declaration
from eventb.explore import listed
from eventb.formula import (
    BOOL,
    INT,
    Apply,
    Formula,
    GivenType,
    Name,
    Op,
    PowerType,
    Type,
    conj,
    conjuncts,
    enumeration,
    free_names,
    make,
    relation_type,
    type_set,
)
from eventb.model import Clause, Edit, Problem, Severity
from eventb.pog import Kind, Obligation, obligations
from eventb.repair import Key
from eventb.static import CheckedContext, CheckedProject, Code, errors_of, try_edits

_MOST_ROOTS = 12
_MOST_GUESSED = 2
_MOST_POS = 30
_MOST_OPEN = 6
_MOST_JUDGED = 3
_MOST_RIVALS = 2


def untyped_constants(situation: Situation) -> Iterator[Cause]:
    untyped = {(p.component, p.element) for p in situation.errors if p.code == Code.UNTYPED}
    for context in situation.checked.contexts.values():
        names = [c.name for c in context.source.constants if (context.name, c.name) in untyped]
        names += _typed_too_late(context, situation.errors)
        if names and not any(above.faulty for above in context.ancestors):
            yield from _of_context(situation, context, _never_declared(context, names))


def _typed_too_late(context: CheckedContext, errors: Sequence[Problem]) -> list[str]:
    """The constants that get their type from some use, after an axiom that needed it."""
    failed = {p.element for p in errors if (p.component, p.code) == (context.name, Code.TYPE)}
    return [
        name
        for name in (context.constants if failed else ())
        if next((a.label for a in context.source.axioms if _mentions(a, [name])), None) in failed
    ]


def _never_declared(context: CheckedContext, names: Sequence[str]) -> list[str]:
    """The names that are not in an axiom which is faulty for a reason of its own."""
    errors = (each for each in context.problems if each.severity is Severity.ERROR)
    faulty = {each.element for each in errors if each.code not in (Code.TYPE, Code.UNTYPED)}
    spoilt = [axiom for axiom in context.source.axioms if axiom.label in faulty]
    return [name for name in names if not any(_mentions(axiom, [name]) for axiom in spoilt)]


def _mentions(axiom: Clause, names: Sequence[str]) -> bool:
    return not set(names).isdisjoint(re.findall(r"\w+", axiom.text))


def _of_context(
    situation: Situation, context: CheckedContext, names: Sequence[str]
) -> Iterator[Cause]:
    if not names:
        return
    types = constant_types(situation.checked, context)
    constants = [Name(name, types.get(name) or _guessed(context, name, types)) for name in names]
    # Of names that type each other, the one that accounts for most errors has lost its axiom.
    groups = [*_families(context, constants), *([each] for each in constants[:_MOST_ROOTS])]
    unknown = [name for name in names if name not in types][:_MOST_GUESSED]
    groups += [[Name(name, type_)] for name in unknown for type_ in _usual_types(context)]
    trials = [(group, _tried(situation, context, group, _bare(group))[1]) for group in groups]
    group, typed = min(trials, key=lambda trial: _harm(trial[1], context.name))
    if _harm(typed, context.name) >= _harm(situation.checked, context.name):
        return
    if group[1:]:
        options = _listings(typed.contexts[context.name], group)
    else:
        usual = ConstantUsage(typed, typed.contexts[context.name].types).declarations(group[0])
        options = [*usual, _bare(group)]
    remedies = [
        _remedy(edit, group, types) for edit in _ranked(situation, context, group, options, typed)
    ]
    for index, remedy in enumerate(remedies[:_MOST_JUDGED]):
        if not situation.after(remedy.edits, objections=True).objections:
            shown = listed([each.name for each in group])
            have = (
                "have no type: the axiom that lists them" if group[1:] else "has no type: its axiom"
            )
            message = f"{shown} {have} is missing."
            rest = tuple(remedies[index : index + 1 + _MOST_RIVALS])
            yield Cause(CauseKind.AXIOM, context.name, group[0].name, message, rest)
            return


def _guessed(context: CheckedContext, name: str, types: dict[str, Type]) -> Type:
    """The type for a constant whose uses show none: that of the nearest untyped element."""
    order = [each.name for each in context.source.constants if each.name not in context.types]
    nearest = sorted(order, key=lambda other: abs(order.index(other) - order.index(name)))
    alike = (types[other] for other in nearest if isinstance(types.get(other), GivenType))
    return next(alike, None) or (_scalars(context)[0] if order[1:] else INT)


def _scalars(context: CheckedContext) -> list[Type]:
    """First a carrier set that no axiom uses: the lost one may have."""
    used = {key for axiom in context.axioms for key in free_names(axiom.formula)}
    return [*[GivenType(each) for each in context.sets if each not in used][:1], INT, BOOL]


def _usual_types(context: CheckedContext) -> list[Type]:
    """What to try for a constant whose uses show only a part of its type."""
    scalars = _scalars(context)
    return [*map(PowerType, scalars), *(relation_type(a, b) for a in scalars for b in scalars)]


def _families(context: CheckedContext, constants: Sequence[Name]) -> Iterator[list[Name]]:
    """The members and subsets of one carrier set, which one axiom may have listed."""
    for carrier in (GivenType(each) for c in (*context.ancestors, context) for each in c.sets):
        members = [each for each in constants if each.type == carrier]
        subsets = [each for each in constants if each.type == PowerType(carrier)]
        yield from (group for group in (members, subsets, members + subsets) if group[1:])


def _bare(group: Sequence[Name]) -> Formula:
    return conj(map(declaration, group))


def _listings(context: CheckedContext, group: Sequence[Name]) -> list[Formula]:
    """The ways to declare several members or subsets of a set at once."""
    type_ = group[0].type
    assert type_ is not None
    element = type_.element if isinstance(type_, PowerType) else type_
    whole = type_set(element)
    axioms = [a.formula for each in (*context.ancestors, context) for a in each.axioms]
    listings = filter(None, (enumeration(part) for axiom in axioms for part in conjuncts(axiom)))
    if any(listed_set == whole for listed_set, _ in listings):
        return [_bare(group)]
    alike = [Name(name, t) for name, t in context.constants.items() if t == type_]
    options = [enumerating(whole, parts) for parts in (list(group), alike) if parts[1:]]
    if all(each.type == element for each in group):
        # Some authors only list the members, and say elsewhere if they differ.
        stated = {part for axiom in axioms for part in conjuncts(axiom)}
        apart = any(make(Op.NE, a, b) in stated for a in group for b in group)
        ops = {part.op for part in stated if isinstance(part, Apply) and enumeration(part)}
        options.insert(
            0 if apart or ops == {Op.EQ} else len(options), make(Op.EQ, whole, make(Op.SET, *group))
        )
    return [*options, _bare(group)]


def _tried(
    situation: Situation, context: CheckedContext, group: Sequence[Name], axiom: Formula
) -> tuple[Edit, CheckedProject]:
    names = [each.name for each in group]
    before = next((a.label for a in context.source.axioms if _mentions(a, names)), None)
    edit = stating(situation.project, context.source, axiom, before)
    return edit, try_edits(situation.checked, [edit])[0]


def _harm(checked: CheckedProject, name: str) -> tuple[int, int]:
    errors = errors_of(checked)
    return sum(each.component == name for each in errors), len(errors)


def _ranked(
    situation: Situation,
    context: CheckedContext,
    group: Sequence[Name],
    options: Sequence[Formula],
    typed: CheckedProject,
) -> list[Edit]:
    """The edit for each option that types: the likeliest that closes most POs comes first."""
    scores: dict[Edit, int] = {}
    at_stake: list[Key] | None = None
    for option in dict.fromkeys(options):
        if situation.budget.spent or (0 in scores.values() and len(scores) > _MOST_RIVALS):
            break
        edit, checked = _tried(situation, context, group, option)
        if _harm(checked, context.name) > _harm(typed, context.name):
            continue
        pos = _using(checked, group) if at_stake is None else _named(checked, at_stake)
        verdicts = situation.prover.prove_all([po.sequent for po in pos], quick=True)
        still_open = {po.key: (po, v) for po, v in zip(pos, verdicts, strict=True) if not v.proved}
        if at_stake is None:  # A PO that is only hard must not tell for a stronger axiom.
            false = (key for key, (po, v) in still_open.items() if v.refuted or po.kind is Kind.WD)
            at_stake = list(islice(false, _MOST_OPEN))
        scores[edit] = len(still_open.keys() & at_stake)
    return sorted(scores, key=scores.__getitem__)


def _using(checked: CheckedProject, group: Sequence[Name]) -> list[Obligation]:
    names = {each.name for each in group}
    pos = (
        po for name in (*checked.contexts, *checked.machines) for po in obligations(checked, name)
    )
    using = (po for po in pos if not names.isdisjoint(free_names(po.sequent.goal)))
    return list(islice(using, _MOST_POS))


def _named(checked: CheckedProject, keys: Sequence[Key]) -> list[Obligation]:
    components = dict.fromkeys(component for component, _ in keys)
    return [po for name in components for po in obligations(checked, name) if po.key in keys]


def _remedy(edit: Edit, group: Sequence[Name], types: dict[str, Type]) -> Remedy:
    used = next((each for each in group if each.name in types), None)
    reason = f"nothing uses {group[0].name} at a type, so this one is a guess"
    if used:
        reason = f"the model uses {used.name} at the type {used.type}, and no axiom gives it one"
    return Remedy((edit,), reason, (UNJUSTIFIED.format(edit.text),))
