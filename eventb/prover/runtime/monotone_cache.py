"""What was found for a PO before an edit that only gave it more hypotheses.

A new invariant changes every sequent below it, and so every key of the cache.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from eventb.formula import Formula
from eventb.prover.monotonicity import Monotonicity
from eventb.prover.runtime.cache import DiskCache
from eventb.prover.runtime.digests import Digests, digest
from eventb.sequents import Sequent


class _Digested(NamedTuple):
    shared: bytes
    local: list[str]
    goal: bytes


class MonotoneCache:
    """For each PO's name and goal, the latest hypotheses of each `finding`, such as a proof."""

    def __init__(self, disk: DiskCache, digests: Digests) -> None:
        self._disk, self._digests = disk, digests
        self._recorded: set[bytes] = set()
        self._contents: dict[bytes, frozenset[str]] = {}
        self._monotonicity = Monotonicity(self._content)

    def record(self, finding: bytes, name: str, sequent: Sequent) -> None:
        shared, local, _ = self._digested(sequent)
        self._disk.add(self._key(finding, name, sequent), json.dumps([shared.hex(), local]))
        key: bytes | None = shared
        while key is not None and key not in self._recorded:
            self._recorded.add(key)
            _, parent, predicates = self._digests.blocks[key]
            own = self._spelled(predicates)
            self._disk.add(digest(b"block", key), json.dumps([parent and parent.hex(), own]))
            key = parent

    def covered(self, finding: bytes, pos: Mapping[bytes, tuple[str, Sequent]]) -> Iterator[bytes]:
        """The keys of the POs that had this finding, and have only gained hypotheses since."""
        keys = {self._key(finding, *named): key for key, named in pos.items()}
        for stored, text in self._disk.find(list(keys)).items():
            now = self._digested(pos[keys[stored]][1])
            shared, local = json.loads(text)
            then = _Digested(bytes.fromhex(shared), local, now.goal)  # The goal is in the key.
            if self._monotonicity.follows(then, now):
                yield keys[stored]

    def _key(self, finding: bytes, name: str, sequent: Sequent) -> bytes:
        goal = self._digests.of_formula(sequent.goal)
        return digest(finding, name.encode(errors="replace"), goal)

    def _spelled(self, predicates: Iterable[Formula]) -> list[str]:
        return [self._digests.of_formula(each).hex() for each in predicates]

    def _digested(self, sequent: Sequent) -> _Digested:
        shared, goal = (
            self._digests.of_block(sequent.shared),
            self._digests.of_formula(sequent.goal),
        )
        return _Digested(shared, self._spelled(sequent.local), goal)

    def _content(self, key: bytes) -> frozenset[str] | None:
        """The digests of the hypotheses in and above a block; None if some are forgotten."""
        chain: list[tuple[bytes, list[str]]] = []
        above: bytes | None = key
        while above is not None and above not in self._contents:
            if (found := self._block(above)) is None:
                return None
            chain.append((above, found[1]))
            above = found[0]
        content = self._contents[above] if above else frozenset()
        for each, own in reversed(chain):
            content = self._contents[each] = content.union(own)
        return content

    def _block(self, key: bytes) -> tuple[bytes | None, list[str]] | None:
        if block := self._digests.blocks.get(key):
            return block.parent, self._spelled(block.predicates)
        for text in self._disk.find([digest(b"block", key)]).values():
            parent, own = json.loads(text)
            return bytes.fromhex(parent) if parent else None, own
        return None
