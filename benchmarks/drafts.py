"""`repair` on first drafts with ordinary mistakes, against what their authors meant.

Each case is a folder with `draft/`, `meant/`, and an `about.json` that gives its `kind`.
"""

import argparse
import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.harness import DEFAULT_SHARED, print_table, run_cli
from eval.runs.restored import axioms_follow, only_adds, restored
from eventb.formats import load_project
from eventb.model import Edit, Project
from eventb.prover import Prover, ProverSettings


@dataclass(frozen=True)
class Score:
    case: str
    kind: str
    causes: str
    outcome: str
    right: bool
    remark: str
    sure: bool
    seconds: float
    cpu_seconds: float
    megabytes: int
    edits: tuple[Edit, ...]

    @property
    def wrongly_written(self) -> bool:
        return self.sure and not self.right


def kind_of(case: Path) -> str:
    return str(json.loads((case / "about.json").read_text(encoding="utf-8"))["kind"])


def score(case: Path, prover: Prover, options: list[str]) -> Score:
    """A case of the kind `invariant` is right if added invariants alone prove every PO."""
    kind = kind_of(case)
    draft, meant = (load_project(case / part).project for part in ("draft", "meant"))
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "repaired")
        run = run_cli("repair", case / "draft", "--json", "--out", out, *options)
        repaired = load_project(out).project if out.exists() else draft
    report = json.loads(run.stdout)
    edits = tuple(Edit(**each) for each in report["edits"])
    clean = report["outcome"] == "solved" and not report["objections"]
    verified = not (report["open"] or report["errors"] or report["unverified"])
    remark = ""
    if kind == "invariant":
        right = clean and verified and only_adds(edits, "invariant")
        added = (_invariants(each) - _invariants(draft) for each in (repaired, meant))
        remark = "{} invariants for {}".format(*added)
    else:
        right = bool(edits) and restored(meant, repaired, prover)
        if not right and clean and only_adds(edits, "axiom"):
            remark = "weaker axioms" if axioms_follow(meant, repaired, prover) else ""
    return Score(
        case.name,
        kind,
        " ".join(dict.fromkeys(cause["cause"] for cause in report["causes"])),
        "objection" if report["objections"] else report["outcome"],
        right,
        remark,
        clean and report["confidence"] == "sure",
        run.seconds,
        run.cpu_seconds,
        round(run.megabytes),
        edits,
    )


def _invariants(project: Project) -> int:
    return sum(len(machine.invariants) for machine in project.machines)


def _print(scores: list[Score]) -> None:
    header = ["case", "kind", "cause", "outcome", "right", "", "confidence", "wrongly written"]
    print_table(
        [*header, "s", "CPU s", "peak MB"],
        [
            [
                *(s.case, s.kind, s.causes, s.outcome, s.right, s.remark),
                *("sure" if s.sure else "unsure", s.wrongly_written),
                *(s.seconds, s.cpu_seconds, s.megabytes),
            ]
            for s in scores
        ],
    )
    kinds = sorted({s.kind for s in scores})
    groups = {kind: [s for s in scores if s.kind == kind] for kind in kinds}
    groups["all but invariant"] = [s for s in scores if s.kind != "invariant"]
    print_table(
        ["kind", "cases", "right", "sure", "wrongly written", "median s"],
        [
            [
                *(kind, len(group), sum(s.right for s in group), sum(s.sure for s in group)),
                *(sum(s.wrongly_written for s in group), median(s.seconds for s in group)),
            ]
            for kind, group in groups.items()
            if group
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only the cases whose names hold one of these")
    parser.add_argument("--kind", action="append", help="only this kind; repeatable")
    parser.add_argument("--drafts", type=Path, default=DEFAULT_SHARED / "drafts", metavar="DIR")
    parser.add_argument("--unknown", action="store_true", help="as for `repair`")
    parser.add_argument("--jobs", default="1", help="as for `repair` (default: 1)")
    parser.add_argument("--list", action="store_true", help="show each repair that is not right")
    arguments = parser.parse_args()
    cases = [
        case
        for case in sorted(path.parent for path in arguments.drafts.glob("*/about.json"))
        if any(name in case.name for name in arguments.names or [""])
        and (not arguments.kind or kind_of(case) in arguments.kind)
    ]
    if not cases:
        parser.error(f"{arguments.drafts} has no such case")
    options = ["--strategy", "symbolic", "--jobs", arguments.jobs]
    options += ["--unknown"] if arguments.unknown else []
    with Prover(ProverSettings(jobs=1, cache=False)) as prover:
        scores = [score(case, prover, options) for case in cases]
    _print(scores)
    for each in scores if arguments.list else ():
        if not each.right:
            print(each.case, *(each.edits or ["no edit"]), sep="\n  ")


if __name__ == "__main__":
    main()
