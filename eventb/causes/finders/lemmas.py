"""`lemma`: an undecided PO follows from a theorem that we can prove. Events stay as they are."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from eventb.causes.axioms.declarations import is_about
from eventb.causes.axioms.guesses import contexts_seen
from eventb.causes.cause import Cause, CauseKind, Remedy
from eventb.causes.finders.axioms import is_readable
from eventb.causes.lemmas.conjectures import Conjectures, closed
from eventb.causes.situation import Situation
from eventb.drafting.spelling import spelled
from eventb.formula import BOTTOM, Formula, canonical, conjuncts, free_names, names_needed
from eventb.model import INITIALISATION, Edit, lemma_label
from eventb.pog import Obligation, Sequent, obligations
from eventb.prover import Status
from eventb.prover.tasks import Mode
from eventb.repair import Result
from eventb.repair.budget import Budget
from eventb.static import try_edits

_MOST_CONJECTURES = 48
_MOST_BRIEF = 16
"""Of those that a quick proof does not show to be enough, how many get a longer one."""
_MOST_UNDECIDED = 3
"""Each lemma that stays undecided costs the whole timeout."""


def missing_lemmas(situation: Situation) -> Iterator[Cause]:
    refuted = {each.key[0] for each in situation.failing if each.verdict.refuted}
    budget = situation.budget.share(3)
    for result in situation.failing:
        po = result.obligation
        # Beside a refuted PO, an undecided one most often has the same cause.
        if po.component in refuted or not _may_lack_a_lemma(result):
            continue
        if is_readable(situation, po) and (edit := _Hunt(situation, po, budget).lemma()):
            name = "/".join(po.key)
            message = f"{name} is true, but its proof needs the lemma {edit.text}."
            remedy = Remedy((edit,), f"the theorem is proved, and {name} follows from it")
            yield Cause(CauseKind.LEMMA, edit.machine, None, message, (remedy,))


def _may_lack_a_lemma(result: Result) -> bool:
    """Whether it is undecided, with no hint that it lacks an axiom."""
    impasse = result.verdict.impasse
    return impasse is not None and (impasse.out_of_time or not result.verdict.hint)


class _Hunt:
    """The search for one PO's lemma. To see that a conjecture is enough is the cheaper test."""

    def __init__(self, situation: Situation, po: Obligation, budget: Budget) -> None:
        self._situation, self._po, self._budget = situation, po, budget
        self._prover, checked = situation.prover, situation.checked
        self._known = (checked.contexts | checked.machines)[po.component].types
        if po.event == INITIALISATION:
            contexts = contexts_seen(checked, po.component)
            self._known = {name: t for each in contexts for name, t in each.types.items()}

    def lemma(self) -> Edit | None:
        undecided = 0
        for edit, own in self._sufficient():
            verdicts = (self._prover.prove(each.sequent) for each in own)
            failed = next((verdict for verdict in verdicts if not verdict.proved), None)
            if failed is None and self._closes(edit):
                return edit
            undecided += failed is None or failed.status is Status.UNKNOWN
            if undecided == _MOST_UNDECIDED:
                break
        return None

    def _sufficient(self) -> Iterator[tuple[Edit, list[Obligation]]]:
        """The lemmas from which the PO follows, each with its own POs."""
        sequent, waiting = self._po.sequent, []
        for lemma in () if self._budget.spent else self._conjectures():
            if self._budget.spent:
                return
            stated = self._stated(lemma)
            if stated is None or self._follows(replace(sequent, goal=BOTTOM), lemma, Mode.SIFT):
                continue
            if self._follows(sequent, lemma, Mode.SIFT):
                yield stated
            else:
                waiting.append((lemma, stated))
        for lemma, stated in waiting[:_MOST_BRIEF]:
            if not self._budget.spent and self._follows(sequent, lemma, Mode.BRIEF):
                yield stated

    def _conjectures(self) -> list[Formula]:
        sequent = self._po.sequent
        taken = {*self._known, *(n for f in sequent.failure for n in names_needed(f))}
        said = (part for each in (*sequent.hypotheses, sequent.goal) for part in conjuncts(each))
        old = set(map(canonical, said))
        new = (each for each in Conjectures(sequent, taken) if canonical(each) not in old)
        lemmas = (closed(each, sequent.local, self._known) for each in new)
        return list(dict.fromkeys(islice(lemmas, _MOST_CONJECTURES)))

    def _follows(self, sequent: Sequent, lemma: Formula, mode: Mode) -> bool:
        assumed = replace(sequent, local=(lemma, *sequent.local))
        return self._prover.decide([assumed], mode)[0].proved

    def _stated(self, lemma: Formula) -> tuple[Edit, list[Obligation]] | None:
        """The edit that states the lemma where the PO can use it, and the POs that it brings."""
        situation = self._situation
        edit = next((e for e in self._places(lemma) if not situation.task.refusal([e])), None)
        if edit is None:
            return None
        after, errors = try_edits(situation.checked, [edit])
        pos = obligations(after, edit.machine)
        own = [po for po in pos if (po.event, po.label) == (None, edit.label)]
        return None if errors else (edit, own)

    def _places(self, lemma: Formula) -> Iterator[Edit]:
        """In the last context that says something of its names, or else in the PO's machine."""
        po, checked, names = self._po, self._situation.checked, free_names(lemma).keys()
        homes = [
            context.name
            for context in reversed(contexts_seen(checked, po.component))
            if is_about(lemma, context.types)
            and any(names & free_names(axiom.formula).keys() for axiom in context.axioms)
        ]
        for name in dict.fromkeys([*homes[:1], *[po.component] * (po.event != INITIALISATION)]):
            project, is_own = checked.project, name == po.component and po.event is None
            yield Edit(
                "add",
                "axiom" if name in checked.contexts else "invariant",
                name,
                None,
                lemma_label(project, name, None),
                spelled(lemma, project.component(name)),
                before=po.label if is_own else None,
                theorem=True,
            )

    def _closes(self, edit: Edit) -> bool:
        after = self._situation.after([edit])
        was_open = {each.key for each in self._situation.failing} - {self._po.key}
        return all(each.key in was_open for each in after.remaining)
