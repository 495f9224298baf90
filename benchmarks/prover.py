"""The prover against Rodin with its SMT plug-in: verdicts, time and memory, with a cold cache.

Exits with 1 if a PO that the peer proved is refuted.
"""

import json
import statistics
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from benchmarks.harness import Corpus, Measurement, argument_parser, print_table, run_cli

PEER_SECONDS = {"abrial-cars": 7.6, "abrial-brp": 5.8, "abrial-doors": 6.8}
"""The peer's whole process on two idle cores."""
_COUNTS = ("POs", "proved", "refuted", "unknown", "peer open", "only peer", "disputed")
_CHANGES = ("POs", "unknown before", "unknown", "lost", "disputed")


def _check(project: Path, jobs: int, *options: str, home: Path | None = None) -> Measurement:
    arguments = ["--json", "--ignore-rodin-proofs", "--jobs", str(jobs), *options]
    return run_cli("check", project, *arguments, home=home)


def _tally(corpus: Corpus, name: str, run: Measurement, verbose: bool) -> Counter[str]:
    listed = corpus.answers(name)["obligations"]
    by_peer = {(each["component"], each["name"]): each["smt"] for each in listed}
    counts = Counter({"peer open": sum(proved is False for proved in by_peer.values())})
    for each in json.loads(run.stdout)["obligations"]:
        status = each["status"]
        counts.update(["POs", status])
        if status != "proved" and by_peer.get((each["component"], each["name"])):
            counts["disputed" if status == "refuted" else "only peer"] += 1
        if verbose and status == "unknown":
            print(f"unknown: {name} {each['component']} {each['name']}", file=sys.stderr)
    return counts


def verdicts(corpus: Corpus, names: Sequence[str], jobs: int, verbose: bool) -> bool:
    """Whether no verdict contradicts the peer."""
    rows: list[list[object]] = []
    total: Counter[str] = Counter()
    runs = []
    for name in names:
        runs.append(run := _check(corpus.project(name), jobs))
        total += (counts := _tally(corpus, name, run, verbose))
        cost = [run.seconds, run.cpu_seconds, round(run.megabytes)]
        rows.append([name, *(counts[key] for key in _COUNTS), *cost])
    cost = [sum(run.seconds for run in runs), sum(run.cpu_seconds for run in runs)]
    peak = round(max(run.megabytes for run in runs))
    rows.append(["all", *(total[key] for key in _COUNTS), *cost, peak])
    print_table(["project", *_COUNTS, "seconds", "CPU seconds", "peak MB"], rows)
    return not total["disputed"]


def compared(corpus: Corpus, other: Path, keep: Path, timeout: float) -> bool:
    """Whether no PO of any project is proved by one checkout, and refuted by the other."""
    rows: list[list[object]] = []
    total: Counter[str] = Counter()
    for project in (*map(corpus.project, corpus.names()), *corpus.more()):
        if any(project.glob("*.tul")):
            continue  # It needs the Theory plug-in, which `benchmarks.theories` is for.
        before = _statuses(project, other, keep / "before", timeout)
        now = _statuses(project, None, keep / "now", timeout)
        counts = Counter({"POs": len(now), "unknown before": [*before.values()].count("unknown")})
        for key, status in now.items():
            counts[status] += 1
            if before.get(key, "unknown") not in (status, "unknown"):
                counts["lost" if status == "unknown" else "disputed"] += 1
        total += counts
        if any(counts[key] for key in _CHANGES[1:]):
            rows.append([project.name, *(counts[key] for key in _CHANGES)])
    print_table(["project", *_CHANGES], [*rows, ["all", *(total[key] for key in _CHANGES)]])
    return not total["disputed"]


def _statuses(project: Path, checkout: Path | None, keep: Path, timeout: float) -> dict[str, str]:
    file = keep / f"{project.name}.json"
    if not file.exists():
        options = "--json", "--ignore-rodin-proofs", "--jobs", "1", "--timeout", str(timeout)
        keep.mkdir(parents=True, exist_ok=True)
        answer = run_cli("check", project, *options, checkout=checkout).stdout
        file.write_text(answer, encoding="utf-8")
    listed = json.loads(file.read_bytes())["obligations"]
    return {f"{each['component']}/{each['name']}": each["status"] for each in listed}


def timings(corpus: Corpus, jobs: int, repeats: int) -> None:
    rows = []
    for name, peer in PEER_SECONDS.items():
        project = corpus.project(name)
        cold = [_check(project, jobs, "--no-cache") for _ in range(repeats)]
        with tempfile.TemporaryDirectory() as home:
            warm = [_check(project, jobs, home=Path(home)) for _ in range(repeats + 1)][1:]
        first, again = (statistics.median(run.seconds for run in runs) for runs in (cold, warm))
        counts = _tally(corpus, name, cold[0], verbose=False)
        cpu = statistics.median(run.cpu_seconds for run in cold)
        rows.append([name, counts["POs"], counts["proved"], first, cpu, peer, peer / first, again])
    header = [
        "project",
        "POs",
        "proved",
        "seconds",
        "CPU seconds",
        "peer",
        "times faster",
        "cached",
    ]
    print_table(header, rows)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--textbook", action="store_true", help="only time the textbook projects")
    parser.add_argument("--all", action="store_true", help="also where the peer was not run (slow)")
    parser.add_argument("--project", action="append", help="only this project; repeatable")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=5, help="runs for each median time")
    parser.add_argument("--verbose", action="store_true", help="name the unknown POs")
    parser.add_argument("--against", type=Path, help="only compare verdicts with this checkout's")
    parser.add_argument("--keep", type=Path, default=Path("verdicts"), help="a folder for those")
    parser.add_argument("--timeout", type=float, default=2, help="for each of those")
    options = parser.parse_args()
    corpus: Corpus = options.corpus
    if options.against:
        sys.exit(not compared(corpus, options.against, options.keep, options.timeout))
    if not options.project:
        timings(corpus, options.jobs, options.repeats)
    if not options.textbook:
        names = options.project or [
            name
            for name in corpus.names()
            if (answers := corpus.answers(name))["obligations"] and (options.all or answers["smt"])
        ]
        sys.exit(not verdicts(corpus, names, options.jobs, options.verbose))


if __name__ == "__main__":
    main()
