"""From offsets in a text to the protocol's positions, and back."""

import re
from bisect import bisect_right
from difflib import SequenceMatcher
from itertools import accumulate

from lsprotocol import types
from pygls.workspace import PositionCodec

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
"""The protocol knows no other line ends. pygls would also split at a form feed, say."""


class Positions:
    def __init__(self, text: str, codec: PositionCodec) -> None:
        self._text = text
        self._codec = codec
        self._starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", text))]

    def position(self, offset: int) -> types.Position:
        line = bisect_right(self._starts, offset) - 1
        before = self._text[self._starts[line] : offset]
        return types.Position(line, self._codec.client_num_units(before))

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def offset(self, position: types.Position) -> int:
        if position.line >= len(self._starts):
            return len(self._text)
        start = self._starts[position.line]
        line = _LINE.match(self._text, start)
        assert line
        ends = list(accumulate(map(self._codec.client_num_units, line[0].rstrip("\r\n"))))
        return start + bisect_right(ends, position.character)

    def edits(self, new: str) -> list[types.TextEdit]:
        """The whole lines to replace, so that the text becomes `new`."""
        before, after = _LINE.findall(self._text), _LINE.findall(new)
        starts = [0, *accumulate(map(len, before))]
        return [
            types.TextEdit(self.range(starts[i], starts[j]), "".join(after[k:m]))
            for tag, i, j, k, m in SequenceMatcher(None, before, after).get_opcodes()
            if tag != "equal"
        ]
