"""Projects that use the Theory plug-in: our POs beside their .bpo files, and our verdicts.

Each is checked as by `check --ignore-rodin-proofs --no-cache --jobs 1`. Exits with 1 if a project
has an error, or if a PO that its authors discharged is refuted.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

import eventb_repair
from benchmarks.harness import argument_parser, print_table
from eventb.model import Severity
from eventb.prover import ProverSettings
from eventb.static.formulas import FormulaCache
from eventb.stored.files import read_obligations
from eventb.stored.sequents import SequentReader, normal_form

_HEADER = (
    *("project", "errors", "POs in .bpo", "missing", "extra", "other goal", "ours proved"),
    *("discharged", "proved", "refuted", "CPU s"),
)


def _discharged(path: Path) -> Iterator[str]:
    """With those that Rodin has marked as broken since, as it does when a theory moves."""
    for status in etree.parse(path).getroot() if path.exists() else ():
        if int(status.get("org.eventb.core.confidence", "0")) > 500:
            yield status.get("name", "")


def _measure(folder: Path, timeout: float, verbose: bool) -> tuple[list[object], bool]:
    """The project's row, and whether it is faulty."""
    start = sum(os.times()[:4])
    settings = ProverSettings(timeout=timeout, jobs=1, cache=False)
    report = eventb_repair.check(folder, prover=settings, rodin_proofs=False)
    ours = {each.obligation.key: each for each in report.results}
    formulas = FormulaCache(report.files.project.language)
    goals, discharged = {}, set()
    for name in report.components:
        if (path := folder / f"{name}.bpo").exists():
            reader = SequentReader(read_obligations(path.read_bytes()), formulas)
            goals |= {(name, po): normal_form(reader.goal(po)) for po in reader.file.sequents}
        discharged |= {(name, po) for po in _discharged(folder / f"{name}.bps")}
    shared = goals.keys() & ours.keys()
    differences = {
        "missing": goals.keys() - ours.keys(),
        "extra": ours.keys() - goals.keys(),
        "other goal": {
            k for k in shared if goals[k] != normal_form(ours[k].obligation.sequent.goal)
        },
    }
    proved = {key for key, each in ours.items() if each.verdict.proved}
    refuted = {key for key, each in ours.items() if each.verdict.refuted}
    listed = differences | {"refuted": refuted, "unknown": ours.keys() - proved - refuted}
    for what, keys in listed.items() if verbose else ():
        for key in sorted(keys):
            print(f"{what}: {folder.name}/{'/'.join(key)}", file=sys.stderr)
    errors = sum(problem.severity is Severity.ERROR for problem in report.problems)
    row: list[object] = [folder.name, errors, len(goals), *map(len, differences.values())]
    row += [len(proved), len(discharged), len(proved & discharged), len(refuted & discharged)]
    return [*row, sum(os.times()[:4]) - start], bool(errors or refuted & discharged)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--timeout", type=float, default=2)
    parser.add_argument("--project", action="append", help="only this one; repeatable")
    parser.add_argument("--verbose", action="store_true", help="name each PO that stands out")
    options = parser.parse_args()
    folders = sorted(path.parent for path in (options.corpus.root / "theories").rglob("*.tul"))
    chosen = [each for each in folders if each.name in (options.project or [each.name])]
    results = [_measure(each, options.timeout, options.verbose) for each in chosen]
    print_table(_HEADER, [row for row, _ in results])
    sys.exit(any(faulty for _, faulty in results))


if __name__ == "__main__":
    main()
