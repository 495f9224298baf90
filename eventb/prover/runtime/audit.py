"""Writing the solver queries behind a verdict, as scripts that `z3 FILE` runs."""

from __future__ import annotations

import re
from pathlib import Path

from eventb.errors import EventBError
from eventb.formula import to_text
from eventb.outputs import require_replaceable
from eventb.prover.tasks import Query, TaskResult
from eventb.sequents import Sequent

_UNSAFE = re.compile(r"[^\w.-]", re.ASCII)
_LONGEST_STEM = 150
_OPENING = rb"; .*: \w+\n; goal: "


class AuditFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._stems: dict[str, str] = {}
        self._taken: set[str] = set()

    def write(self, name: str, sequent: Sequent, result: TaskResult) -> None:
        path = self._folder / f"{self._stem(name)}.smt2"
        try:
            require_replaceable(path, "a solver query", _OPENING)
            self._folder.mkdir(parents=True, exist_ok=True)
            path.write_text(_script(name, sequent, result), encoding="ascii", newline="\n")
        except OSError as error:
            raise EventBError(f"{path}: can't write the solver query: {error.strerror}") from None

    def _stem(self, name: str) -> str:
        """A file name that is safe anywhere, and is no other PO's even where case is ignored."""
        if name not in self._stems:
            base = _UNSAFE.sub("_", name.replace("/", "-")).strip(".-")[:_LONGEST_STEM] or "_"
            stem, number = base, 1
            while stem.lower() in self._taken:
                number += 1
                stem = f"{base}~{number}"
            self._taken.add(stem.lower())
            self._stems[name] = stem
        return self._stems[name]


def _script(name: str, sequent: Sequent, result: TaskResult) -> str:
    verdict = result.verdict
    lines = [f"{name}: {verdict.status}", f"goal: {to_text(sequent.goal, ascii=True)}"]
    if verdict.proved:
        lines.append("The proof is that every query below is unsat.")
    else:
        lines.append("The last query below is the last attempt at a proof.")
    if verdict.counterexample:
        lines += [
            f"counterexample: {key} = {value}" for key, value in verdict.counterexample.values
        ]
    return "".join(map(_comment, lines)) + "(reset)\n".join(map(_query, result.queries))


def _query(query: Query) -> str:
    lines = [f"assuming: {to_text(each, ascii=True)}" for each in query.premises]
    lines.append(f"showing: {to_text(query.conclusion, ascii=True)}")
    # An option outlasts `(reset)`, so each query sets all that any may change.
    chosen = {"auto_config": True, "mbqi": True, **query.options}
    options = [f"(set-option :smt.{key} {str(value).lower()})\n" for key, value in chosen.items()]
    return "".join(["\n", *map(_comment, lines), *options, query.commands, "(check-sat)\n"])


def _comment(text: str) -> str:
    """A comment line, escaped so that no line break in a model can end it."""
    return f"; {''.join(c if ' ' <= c <= '~' else ascii(c)[1:-1] for c in text)}\n"
