"""New axioms that have no model, or that pin a constant down for the sake of a PO."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from eventb.explore import conflicting_axioms, listed, stated_axioms
from eventb.formula import BOTTOM, INT, Formula, Name, Number, Op, conj, free_names, make
from eventb.objections.objection import Objection, ObjectionKind
from eventb.objections.revision import Remark
from eventb.pog import Obligation, Sequent, obligations
from eventb.prover import Counterexample, Prover
from eventb.refuter import read_state
from eventb.static import CheckedContext, CheckedProject

Contexts = tuple[CheckedContext, ...]


def unsound_axioms(
    before: CheckedProject,
    after: CheckedProject,
    prover: Prover,
    proved: Collection[tuple[str, str]],
) -> Iterator[Remark]:
    """The objections to the axioms that are new, or no longer theorems, wherever they are seen."""
    if all(each is before.contexts[name] for name, each in after.contexts.items()):
        return
    views = [(*each.ancestors, each) for each in after.contexts.values()]
    views += [machine.contexts for machine in after.machines.values()]
    for view in {frozenset(view): view for view in views}.values():
        if any(set(view) < set(other) for other in views):
            continue  # A model of the wider view serves this one too.
        old = tuple(before.contexts[each.name] for each in view)
        known = set(stated_axioms(old).predicates)
        if new := [each for each in stated_axioms(view).predicates if each not in known]:
            if model := _model(view, prover):
                yield from _fixed(before, old, view, new, model, prover, proved)
            else:
                yield from _without_model(old, view, prover)


def _absurdity(view: Contexts) -> Sequent:
    return Sequent(stated_axioms(view), (), BOTTOM)


def _model(view: Contexts, prover: Prover) -> Counterexample | None:
    return prover.refute_all([_absurdity(view)])[0].counterexample


def _without_model(old: Contexts, view: Contexts, prover: Prover) -> Iterator[Remark]:
    if labels := [label for _, label in conflicting_axioms(view, prover)]:
        if not conflicting_axioms(old, prover):
            message = f"no constants satisfy {listed(labels)} (proved)"
            yield Objection(ObjectionKind.CONTRADICTION, message)
        return
    message = f"no model was found of the axioms of {listed([each.name for each in view])}"
    # Axioms that an error kept out may be what has no small model.
    if not any(each.faulty for each in old) and _model(old, prover):
        yield Objection(ObjectionKind.NO_MODEL, f"{message}, though there was one before")
    else:
        yield f"{message}, nor was one known before the repair"


def _fixed(
    before: CheckedProject,
    old: Contexts,
    view: Contexts,
    new: Sequence[Formula],
    model: Counterexample,
    prover: Prover,
    proved: Collection[tuple[str, str]],
) -> Iterator[Objection]:
    def follows(contexts: Contexts, claim: Formula) -> bool:
        return prover.prove(Sequent(stated_axioms(contexts), (), claim), quick=True).proved

    def closes(claim: Formula, po: Obligation) -> bool:
        assumed = replace(po.sequent, local=(claim, *po.sequent.local))
        return prover.prove(assumed, quick=True).proved

    state = read_state(_absurdity(view), model.values) or {}
    for key, name in free_names(conj(new)).items():
        if name.type != INT or key not in state or not any(key in c.constants for c in old):
            continue
        fixed = make(Op.EQ, name, Number(state[key]))
        if not follows(view, fixed) or follows(old, fixed):
            continue
        needy = [po for po in _suspects(before, name, proved) if closes(fixed, po)]
        for bound in (make(op, *fixed.args) for op in (Op.GE, Op.LE)) if needy else ():
            if all(closes(bound, po) for po in needy):
                message = f"the axioms now leave {key} no value but {state[key]}"
                yield Objection(
                    ObjectionKind.FIXED_CONSTANT, f"{message}, where the POs only need a bound"
                )
                break


def _suspects(
    before: CheckedProject, constant: Name, proved: Collection[tuple[str, str]]
) -> Iterator[Obligation]:
    """The POs that see the constant, and may have been false."""
    for name, component in (before.contexts | before.machines).items():
        if component.types.get(constant.name) == INT:
            yield from (po for po in obligations(before, name) if po.key not in proved)
