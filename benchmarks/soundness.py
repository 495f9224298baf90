"""Is a verdict ever wrong? Random formulas judged by the evaluator, and the labelled cases.

Is a model that misbehaves ever fully proved? Random refinements, judged by running them.
Is a hard theorem with a random slip ever both proved and refuted?
Is a verdict on the operators and datatypes of a theory ever wrong?
Exits with 1 if any of these happens.
"""

import argparse
import json
import os
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from benchmarks.harness import argument_parser, print_table
from benchmarks.random_formulas import Problem, problems
from benchmarks.random_refinements import Refinement, refinements
from benchmarks.random_runs import misbehaviour
from benchmarks.random_theorems import both_ways, slipped
from benchmarks.random_theories import is_wrong_for_theory, theory_sequents
from eventb.formats import load_project, parse_project_text
from eventb.formula import to_text
from eventb.pog import all_obligations
from eventb.prover import Prover, ProverSettings, Status, Verdict
from eventb.prover.tactics.proofs import Solvers
from eventb.refuter import confirm, read_state
from eventb.static import check_project


def is_wrong(problem: Problem, verdict: Verdict) -> bool:
    """A refutation counts as wrong, too, if its counterexample as printed is not one."""
    if verdict.counterexample is None:
        return verdict.refuted or (verdict.proved and not problem.holds)
    state = read_state(problem.sequent, verdict.counterexample.values)
    return problem.holds or state is None or not confirm(problem.sequent, state)


def labelled_cases(folder: Path) -> Iterator[Problem]:
    for expected in sorted(folder.glob("*/expected.json")):
        listed = json.loads(expected.read_text(encoding="utf-8"))["obligations"] or []
        labels = {(each["component"], each["name"]): each.get("holds") for each in listed}
        for obligation in all_obligations(check_project(load_project(expected.parent).project)):
            if labels.get(obligation.key) is not None:
                yield Problem(obligation.sequent, labels[obligation.key])


def _measure(name: str, batch: Sequence[Problem], prover: Prover, verbose: bool) -> list[object]:
    start = time.perf_counter()
    verdicts = prover.prove_all([problem.sequent for problem in batch])
    seconds, wrong = time.perf_counter() - start, 0
    for problem, verdict in zip(batch, verdicts, strict=True):
        mistaken = is_wrong(problem, verdict)
        wrong += mistaken
        if mistaken or (verbose and verdict.status is Status.UNKNOWN):
            hypotheses = ", ".join(map(to_text, problem.sequent.local))
            label = f"{'WRONG ' * mistaken}{verdict.status}, holds: {problem.holds}"
            print(f"{label}: {hypotheses} ⊢ {to_text(problem.sequent.goal)}", file=sys.stderr)
    proved, refuted = sum(v.proved for v in verdicts), sum(v.refuted for v in verdicts)
    decided = f"{(proved + refuted) / len(batch):.1%}"
    true = sum(problem.holds for problem in batch)
    return [name, len(batch), true, proved, refuted, decided, seconds, wrong]


def _check_sequents(options: argparse.Namespace) -> bool:
    """Whether any verdict was wrong."""
    pairs = list(islice(problems(options.seed), options.formulas))
    batches = {
        "random, values fixed": [fixed for fixed, _ in pairs],
        "random, values free": [free for _, free in pairs],
        "cases": list(labelled_cases(options.corpus.root / "cases")) if options.corpus else [],
    }
    with Prover(ProverSettings(timeout=options.timeout, jobs=options.jobs, cache=False)) as prover:
        rows = [
            _measure(k, batch, prover, options.verbose) for k, batch in batches.items() if batch
        ]
    print_table(("sequents", "all", "true", "proved", "refuted", "decided", "s", "wrong"), rows)
    return any(row[-1] for row in rows)


@dataclass(frozen=True)
class Judgement:
    has_error: bool
    proved: bool
    """It has no error, and every PO is proved."""
    misbehaviour: str | None

    @property
    def wrong(self) -> bool:
        return self.proved and self.misbehaviour is not None


def judge(model: Refinement, prover: Prover) -> Judgement:
    checked = check_project(parse_project_text(model.text))
    if any(problem.severity == "error" for problem in checked.problems):
        return Judgement(has_error=True, proved=False, misbehaviour=None)
    plain = check_project(parse_project_text(model.plain)).machines["m1"]
    fault = next(filter(None, (misbehaviour(plain, each) for each in model.instances)), None)
    # Slips are mostly near the end, and one open PO settles the matter. Only a model that
    # misbehaves can be wrongly proved, so only that gets the prover's whole effort.
    pos = reversed(all_obligations(checked))
    proved = all(prover.prove(po.sequent, quick=fault is None).proved for po in pos)
    return Judgement(has_error=False, proved=proved, misbehaviour=fault)


def _check_refinements(options: argparse.Namespace) -> bool:
    """Whether any was wrongly proved."""
    counts = dict.fromkeys(("with errors", "misbehave", "fully proved", "wrong"), 0)
    start = sum(os.times()[:4])
    with Prover(ProverSettings(timeout=options.timeout, jobs=1, cache=False)) as prover:
        for number, model in enumerate(islice(refinements(options.seed), options.models)):
            found = judge(model, prover)
            counts["with errors"] += found.has_error
            counts["misbehave"] += found.misbehaviour is not None
            counts["fully proved"] += found.proved
            counts["wrong"] += found.wrong
            if found.wrong:
                print(f"WRONG, model {number}: {found.misbehaviour}\n{model.text}", file=sys.stderr)
    row = [options.models, *counts.values(), sum(os.times()[:4]) - start]
    print_table(("refinements", *counts, "CPU s"), [row])
    return counts["wrong"] > 0


def _check_theorems(options: argparse.Namespace) -> bool:
    """Whether any was both proved and refuted."""
    solvers, start, found = Solvers(), time.process_time(), []
    for text, claim in islice(slipped(options.seed), options.theorems):
        found.append(both_ways(solvers, claim))
        if all(found[-1]):
            print(f"WRONG, proved and refuted: {text}", file=sys.stderr)
    counts = [sum(proved for proved, _ in found), sum(refuted for _, refuted in found)]
    row = [len(found), *counts, sum(map(all, found)), time.process_time() - start]
    print_table(("hard theorems", "proved", "refuted", "both", "CPU s"), [row])
    return any(map(all, found))


def _check_theories(options: argparse.Namespace) -> bool:
    """Whether any verdict was wrong."""
    start, wrong = sum(os.times()[:4]), 0
    claims = list(islice(theory_sequents(options.seed), options.theory_formulas))
    with Prover(ProverSettings(timeout=options.timeout, jobs=options.jobs, cache=False)) as prover:
        verdicts = prover.prove_all(claims)
    for claim, verdict in zip(claims, verdicts, strict=True):
        mistaken = is_wrong_for_theory(claim, verdict)
        wrong += mistaken
        if mistaken or (options.verbose and verdict.status is Status.UNKNOWN):
            text = f"{', '.join(map(to_text, claim.local))} ⊢ {to_text(claim.goal)}"
            print(f"{'WRONG ' * mistaken}{verdict.status}: {text}", file=sys.stderr)
    counts = [sum(v.proved for v in verdicts), sum(v.refuted for v in verdicts), wrong]
    row = [len(claims), *counts, sum(os.times()[:4]) - start]
    print_table(("with a theory", "proved", "refuted", "wrong", "CPU s"), [row])
    return wrong > 0


def main() -> None:
    parser = argument_parser(__doc__, needs_corpus=False)
    parser.add_argument("--formulas", type=int, default=5000)
    parser.add_argument("--models", type=int, default=2000, help="how many refinements")
    parser.add_argument("--theorems", type=int, default=500, help="how many hard theorems")
    parser.add_argument("--theory-formulas", type=int, default=1000)
    parser.add_argument("--only", choices=("sequents", "refinements", "theorems", "theories"))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--timeout", type=float, default=2)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--verbose", action="store_true", help="print the undecided sequents")
    options = parser.parse_args()
    checks = {
        "sequents": _check_sequents,
        "refinements": _check_refinements,
        "theorems": _check_theorems,
        "theories": _check_theories,
    }
    wrong = [check(options) for name, check in checks.items() if options.only in (None, name)]
    sys.exit(any(wrong))


if __name__ == "__main__":
    main()
