"""The rule by which a verdict is reused after an edit: a proof survives new hypotheses.

Nor do they make a counterexample possible that was not before.
"""

from collections.abc import Callable, Hashable, Iterable, Set
from typing import Generic, Protocol, TypeVar

_Block = TypeVar("_Block", bound=Hashable)
_Block_co = TypeVar("_Block_co", covariant=True)


class SequentLike(Protocol[_Block_co]):
    """A sequent, of formulas or of their digests."""

    @property
    def shared(self) -> _Block_co: ...
    @property
    def local(self) -> Iterable[Hashable]: ...
    @property
    def goal(self) -> Hashable: ...


class Monotonicity(Generic[_Block]):
    """`hypotheses` gives all those of a shared block, or None if they are not known."""

    def __init__(self, hypotheses: Callable[[_Block], Set[Hashable] | None]) -> None:
        self._hypotheses = hypotheses
        self._included: dict[tuple[_Block, _Block], bool] = {}

    def follows(self, old: SequentLike[_Block], new: SequentLike[_Block]) -> bool:
        """Whether `new` has the goal of `old`, and all its hypotheses."""
        if old.goal != new.goal or not set(old.local) <= set(new.local):
            return False
        if old.shared == new.shared:
            return True
        pair = old.shared, new.shared
        if pair not in self._included:
            was, now = map(self._hypotheses, pair)
            self._included[pair] = was is not None and now is not None and was <= now
        return self._included[pair]
