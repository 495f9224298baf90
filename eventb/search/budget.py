"""The time that a search may take. Its own limits are counts, so this is only the outer bound."""

import time


class Budget:
    def __init__(self, seconds: float, whole: "Budget | None" = None) -> None:
        self._whole: Budget = whole or self
        self.ran_short = False
        """Whether it, or a share of it, was found to be spent."""
        self._end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(0.0, self._end - time.monotonic())

    @property
    def spent(self) -> bool:
        self._whole.ran_short |= not self.left
        return not self.left

    def at_most(self, seconds: float) -> float:
        return min(seconds, self.left)

    def share(self, parts: int) -> "Budget":
        """For the first of several jobs: more than an even part, since most jobs need little."""
        return Budget(self.left * min(1.0, 1.5 / parts), self._whole)
