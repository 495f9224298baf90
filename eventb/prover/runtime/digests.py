"""Keys for sequents that are the same in every process and run."""

from __future__ import annotations

from hashlib import blake2b
from weakref import WeakKeyDictionary

from eventb.formula import Apply, Formula, Name, Number, extension_of
from eventb.prover.tasks import Block
from eventb.sequents import Assumptions, Sequent


def digest(*parts: bytes) -> bytes:
    return blake2b(
        b"".join(b"%d:%b" % (len(part), part) for part in parts), digest_size=20
    ).digest()


class Digests:
    """The digests of sequents, with those of their blocks and formulas kept for the next."""

    def __init__(self) -> None:
        self.blocks: dict[bytes, Block] = {}
        self._of_block: WeakKeyDictionary[Assumptions, bytes] = WeakKeyDictionary()
        self._formulas: dict[Formula, bytes] = {}

    @property
    def size(self) -> int:
        return len(self.blocks) + len(self._formulas)

    def of_sequent(self, sequent: Sequent) -> bytes:
        own = map(self.of_formula, (*sequent.local, sequent.goal))
        return digest(self.of_block(sequent.shared), *own)

    def of_block(self, shared: Assumptions) -> bytes:
        if shared not in self._of_block:
            parent = None
            for block in shared.blocks():
                if block not in self._of_block:
                    key = digest(parent or b"", *map(self.of_formula, block.predicates))
                    self._of_block[block] = key
                    self.blocks.setdefault(key, Block(key, parent, block.predicates))
                parent = self._of_block[block]
        return self._of_block[shared]

    def of_formula(self, formula: Formula) -> bytes:
        known = self._formulas.get(formula)
        if known is None:
            known = self._formulas[formula] = digest(_spelling(formula).encode())
        return known


def _spelling(formula: Formula) -> str:
    """The formula as text, with the type of every name and atom; the other types follow."""
    if isinstance(formula, Name):
        return f"{formula.name!r}{formula.type!r}"
    if isinstance(formula, Number):
        return hex(formula.value)
    if isinstance(formula, Apply):
        inside = ",".join(map(_spelling, formula.args)) or repr(formula.type)
        if extension_of(formula):  # its arguments need not settle its type
            inside += repr(formula.type)
        return f"{formula.op.name}({inside})"
    parts = (*formula.names, formula.predicate, formula.expression)
    return f"{formula.op.name}({','.join(_spelling(part) if part else '' for part in parts)})"
