"""Where guards come from: the model, the failing goals, and all small comparisons."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from eventb.drafting.clauses import ClauseTree
from eventb.drafting.neighbours import neighbours, opposites
from eventb.drafting.simplification import negated
from eventb.formula import Formula, free_names
from eventb.search.ranking.similarity import Borrowed, Surroundings, key_of
from eventb.search.samples import Samples, focus_of
from eventb.search.site import guards_among, predicates_in, typing
from eventb.search.synthesis.atoms import atoms
from eventb.search.synthesis.gluing import Glue
from eventb.search.synthesis.preconditions import expressible, readings
from eventb.search.synthesis.vocabulary import Vocabulary


class GuardSources:
    """The guards worth trying on the samples.

    With `replaces`, the guard of that label only holds the place of the one to be found.
    `wrong` is the author's guard that stood there.
    """

    def __init__(
        self,
        samples: Samples,
        failing: Iterable[str],
        replaces: str | None = None,
        wrong: Formula | None = None,
    ) -> None:
        site, states = samples.site, [*samples.bad, *samples.good]
        self.samples, self.replaces, self.wrong = samples, replaces, wrong
        self.model = Surroundings(site)
        self.near = guards_among(neighbours(wrong, site.scope)) if wrong else []
        self._open = [po for po in site.obligations if po.name in {*failing, *samples.failing}]
        self._glue = Glue(site, states)
        self.readings = [readings(site, po, self._glue, states) for po in self._open]
        """For each failing PO, the ways to write its weakest precondition."""

    def is_derived(self, guard: Formula) -> bool:
        """Whether it is a part of a failing PO's precondition."""
        return key_of(guard) in self._derived

    @cached_property
    def _derived(self) -> set[ClauseTree]:
        return {key_of(part) for group in self.readings for part in predicates_in(group)}

    @cached_property
    def variants(self) -> dict[Formula, int]:
        """Each guard that differs from one of the event's in an operator, with that one's index."""
        site = self.samples.site
        return {
            near: index
            for index, guard in enumerate(site.event.guards)
            if not guard.inherited and not guard.theorem and self.replaces is None
            for near in guards_among(neighbours(guard.formula, site.scope))
            if free_names(near).keys() == free_names(guard.formula).keys()
        }

    @cached_property
    def suggested(self) -> dict[Formula, None]:
        """The guards that the model and the failing goals suggest, in order."""
        model, site = self.model, self.samples.site
        written = [model.above, model.below, model.beside, model.stated]
        groups = [*(each.guards for each in written), *self.readings]
        found = predicates_in(guard for group in groups for guard in group)
        found += [negated(each) for each in found]
        found += Borrowed(model.peers.remaining_cases(), site).guards
        if self.replaces is not None:
            found += [typing([site.scope[name]]) for name in site.event.parameters]
        distinct: dict[ClauseTree, Formula] = {}
        turned = opposites(self.wrong) if self.wrong else []  # Spelled as the author would.
        for each in (*turned, *found, *self.variants, *self.near):
            if free_names(each) and site.can_read(each):
                distinct.setdefault(key_of(each), each)
        return dict.fromkeys(distinct.values())

    @cached_property
    def proposals(self) -> list[Formula]:
        """The suggested guards, then every small comparison of the model's terms."""
        site, states = self.samples.site, [*self.samples.bad, *self.samples.good]
        if self.wrong is not None or not states:
            return list(self.suggested)
        hints = [each for group in self.readings for each in group]
        focus = focus_of(site, (po.name for po in self._open))
        small = atoms(site, Vocabulary(site, focus, hints, states))
        return list(dict.fromkeys([*self.suggested, *small]))

    def whole_goals(self) -> list[Formula]:
        """The failing goals as they stand, in the names that a guard may read."""
        return [expressible(self.samples.site, po, self._glue) for po in self._open]
