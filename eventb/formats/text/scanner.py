"""A cursor over a model's text, with its comments blanked out."""

import re
from bisect import bisect_right
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from eventb.formats.document import Notation
from eventb.formats.errors import FormatError

BREAKS = "\r\n\v\f\x1c\x1d\x1e\x85\u2028\u2029"
"""Every character that ends a line in some editor."""
LINE_BREAK = rf"(?>\r\n|[{BREAKS}])"

# Backquotes are our own way to spell a name, label or faulty formula that no notation can.
_QUOTED = r"`(?:[^`\\\r\n]|\\.)*+`"
_NO_COMMENT = r"(?!//|/\*)"
_PLAIN_LABEL = rf"@{_QUOTED}|@(?:{_NO_COMMENT}\S)*+"
_COLON_LABEL = rf"@{_QUOTED}:?|@(?:{_NO_COMMENT}[^\s:])++:(?!=)"
_COMMENT = rf"//[^{BREAKS}]*|/\*.*?\*/"
# Only in CamilleX: elsewhere `@inv x : S` is no label, and two stray quotes hide nothing.
_SPACED_LABEL = rf"@(?:{_NO_COMMENT}[^:{BREAKS}@∈⊆=≔<>·])++:(?=\s)"
_CAMILLEX_LABEL = rf"@(?:{_NO_COMMENT}[^:{BREAKS}@])++:(?!=)"
_QUOTED_COMMENT = r'"(?:[^"\\]|\\.)*+"'

_SPACE = re.compile(r"\s*")
_WORD = re.compile(rf"{_QUOTED}|[^\s@,:=]+")
_LINE_BREAK = re.compile(LINE_BREAK)
_TOKEN = re.compile(rf"\s*(?:(?P<word>\w+'?|{_QUOTED})|(?P<label>@)|\S)")
_BECOMES = r"(?:≔|:=|::|:∈|:∣|:\|)"
_ASSIGNMENT = re.compile(rf"\w+(?:[ \t]*,[ \t]*\w+)*+(?:\([^\n≔]{{0,200}}?\))?[ \t]*{_BECOMES}")
_OPERATOR_NEXT = re.compile(r"[ \t]*[^\w\s@`]")
_LABEL_NEXT = re.compile(r"[ \t]*@")
_THEOREM_NEXT = re.compile(r"(?i)theorem\s*@")
_CLAUSE_LINE = re.compile(rf"(?i)[{BREAKS}][ \t]*(?:(?:theorem[ \t]+)?@\w|\w+[ \t]*[∈⊆≔])")
_GARBLED = re.compile("â[ˆ‰Š‹„†‡]|â€¥|Â[¬·]")
"""How the mathematical symbols of UTF-8 begin when they are taken for Windows-1252."""

_INFIX_WORDS = frozenset({"or", "mod", "circ", "oftype"})
_OPERATOR_WORDS = _INFIX_WORDS | {"not", "λ", "UNION", "INTER"}
_CLOSERS = ")]}"
_OPERAND_ENDS = _CLOSERS + "∅⊤⊥∼~"
_TRAILING_THEOREM = (
    "`theorem` at the end of a line is ambiguous: it could mark this clause or the next; "
    "put it before the label, as in `theorem @thm1 ...`"
)
_CLAUSE_STARTS = "∀∃¬!#⊤⊥∅{"


class Comment(NamedTuple):
    start: int
    end: int
    text: str


class Scanner:
    def __init__(self, path: Path, source: str, notation: Notation) -> None:
        self.path = path
        self.source = source
        self.position = 0
        self.comments: list[Comment] = []
        self.declared: set[str] = set()
        self.end_is_keyword = False
        """Whether an undeclared `end` closes its element even where an operand is due."""
        self._line_starts = [0, *(found.end() for found in _LINE_BREAK.finditer(source))]
        with_colon = len(re.findall(r"@[^\s:@]+:(?![=:∈∣|])", source))
        self.colon_labels = notation is Notation.CAMILLEX or 2 * with_colon > source.count("@")
        self.spaced_labels = self.colon_labels and notation is not Notation.ROSSI
        spaced = _CAMILLEX_LABEL if notation is Notation.CAMILLEX else _SPACED_LABEL
        labels = [_COLON_LABEL] * self.colon_labels + [spaced] * self.spaced_labels
        self._label = re.compile("|".join([*labels, _PLAIN_LABEL]))
        comment = f"{_COMMENT}|{_QUOTED_COMMENT}" if self.spaced_labels else _COMMENT
        pieces = self._label.pattern, _QUOTED, f"(?P<comment>{comment})", r"(?P<open>/\*)"
        scan = re.compile("|".join(pieces), re.DOTALL)
        self.text = scan.sub(self._blank_comment, source).replace("\ufeff", " ")
        """The source with spaces for comments, line breaks in them included."""

    def _blank_comment(self, found: re.Match[str]) -> str:
        if found["open"]:
            self.refuse(self.error("this comment is never closed with */", found.start()))
            return "  "
        if found["comment"] is None:
            return found[0]
        self._refuse_runaway(found[0], found.start())
        self.comments.append(Comment(*found.span(), _comment_text(found[0])))
        return " " * len(found[0])

    def _refuse_runaway(self, comment: str, start: int) -> None:
        """A comment that was left open ends with the next one, and hides the clauses between."""
        if comment.startswith("/*") and _CLAUSE_LINE.search(comment[: comment.rfind("/*")]):
            line = self.line(start + comment.rfind("/*"))
            cause = f"this comment is not closed before another opens on line {line}"
            self.refuse(self.error(cause, start))
        if comment.startswith('"') and re.search(rf"[{BREAKS}]\s*(?:theorem\s+)?@\w", comment):
            self.refuse(self.error('this " opens a comment that hides the clauses below it', start))

    def refuse(self, slip: FormatError) -> None:
        """Raises a fault that a reader could also note and go past."""
        raise slip

    def refuse_garbled(self) -> None:
        if found := _GARBLED.search(self.text):
            cause = "its symbols are garbled: it mixes UTF-8 with another encoding, or is cut short"
            raise self.error(cause, found.start())

    def before(self, offset: int) -> str:
        """What stands before this place on its line, comments apart."""
        return self.text[self.line_start(offset) : offset]

    def indent(self, offset: int) -> int:
        before = self.before(offset)
        return len(before) - len(before.lstrip())

    def ends_line(self, offset: int) -> bool:
        return self.line(self.skip_space(offset)) > self.line(offset)

    def line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def line_start(self, offset: int) -> int:
        return self._line_starts[self.line(offset) - 1]

    def error(self, cause: str, offset: int | None = None) -> FormatError:
        offset = self.position if offset is None else offset
        offset = min(offset, len(self.source.rstrip()))
        error = FormatError(self.path, cause, self.line(offset))
        error.offset = offset
        return error

    def skip_space(self, offset: int) -> int:
        found = _SPACE.match(self.text, offset)
        assert found
        return found.end()

    def peek(self) -> str:
        """Moves to the next word or sign and gives it, or "" at the end."""
        self.position = self.skip_space(self.position)
        return self.word_at(self.position)

    def word_at(self, offset: int) -> str:
        found = _WORD.match(self.text, offset)
        return found[0] if found else self.text[offset : offset + 1]

    def take(self) -> str:
        word = self.peek()
        self.position += len(word)
        return word

    def following(self) -> str:
        """The word after the next."""
        word = self.peek()
        return self.word_at(self.skip_space(self.position + len(word)))

    def at_theorem(self) -> bool:
        return bool(_THEOREM_NEXT.match(self.text, self.position))

    def at_assignment(self, offset: int | None = None) -> bool:
        return bool(_ASSIGNMENT.match(self.text, self.position if offset is None else offset))

    def label(self) -> str:
        found = self._label.match(self.text, self.position)
        assert found
        label = unquoted(found[0][1:].removesuffix(":").strip())
        if not label:
            raise self.error("a label must follow @ directly")
        self.position = found.end()
        return label

    def formula_end(self, keywords: Container[str], *, actions: bool, unlabelled: bool) -> int:
        """Where the formula at the cursor ends: at a label, a keyword or the next clause.

        In a formula no name follows an operand, so a keyword there is a keyword. With
        `unlabelled`, an operand that starts a line there starts the next clause.
        """
        end, depth, after_operand = self.position, 0, False
        while (token := _TOKEN.match(self.text, end)) and not token["label"]:
            word = token["word"]
            start = token.start("word") if word else token.end() - 1
            sign = self.text[start]
            starts_line = _LINE_BREAK.search(token[0]) is not None
            is_mark = word and word.lower() == "theorem" and after_operand and not starts_line
            if is_mark and self.ends_line(token.end()):
                self.refuse(self.error(_TRAILING_THEOREM, start))
            if word and word.lower() in keywords:
                if after_operand or not self._is_operand(token, starts_line):
                    break
            elif word and _THEOREM_NEXT.match(self.text, start) and (after_operand or starts_line):
                break
            if after_operand and depth == 0 and word not in _INFIX_WORDS:
                if actions:
                    if word and (starts_line or unlabelled) and _ASSIGNMENT.match(self.text, start):
                        break
                elif unlabelled and starts_line and (word or sign in _CLAUSE_STARTS):
                    break
            if word:
                after_operand = word not in _OPERATOR_WORDS
            else:
                after_operand = sign in _OPERAND_ENDS
                depth += (sign in "([{") - (sign in _CLOSERS)
            end = token.end()
        return end

    def _is_operand(self, token: re.Match[str], starts_line: bool) -> bool:
        """Whether a keyword where an operand is due is a name, or cuts a faulty formula short."""
        if token["word"] in self.declared or _OPERATOR_NEXT.match(self.text, token.end()):
            return True
        if self.end_is_keyword and token["word"].lower() == "end":
            return False
        return not starts_line and not _LABEL_NEXT.match(self.text, token.end())


def unquoted(word: str) -> str:
    if not re.fullmatch(_QUOTED, word):
        return word
    return re.sub(r"\\(u[0-9a-f]{4}|.)", lambda found: _unescaped(found[1]), word[1:-1])


def _unescaped(escape: str) -> str:
    if len(escape) > 1:
        return chr(int(escape[1:], 16))
    return "\n" if escape == "n" else escape


def quoted(name: str) -> str:
    return "`" + "".join(map(_escaped, name)) + "`"


def _escaped(character: str) -> str:
    if character in "`\\":
        return "\\" + character
    if character == "\n":
        return "\\n"
    is_plain = character.isprintable() or ord(character) > 0xFFFF
    return character if is_plain else f"\\u{ord(character):04x}"


def split_lines(text: str) -> list[str]:
    return _LINE_BREAK.split(text)


def _comment_text(comment: str) -> str:
    if comment.startswith("//"):
        return comment[2:].removeprefix(" ")
    inner = comment[2:-2] if comment.startswith("/*") else comment[1:-1]
    return "\n".join(line.strip() for line in split_lines(inner)).strip()
