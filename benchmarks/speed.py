"""Start-up, imports, scaling and re-checking, each beside its target. All are whole processes.

With --against, a cold check side by side with that of another checkout.
"""

import argparse
import compileall
import json
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.harness import Corpus, Measurement, argument_parser, measure, print_table, run_cli
from eventb.formats import load_project, parse_project_text, save_as_rodin
from eventb.formula import to_text
from eventb.model import Edit, Project, apply_edits
from eventb.repair import addition
from eventb.static import check_project

ROOT = Path(__file__).resolve().parents[1]
EXAMPLE = ROOT / "examples" / "faulty" / "box-office"
HEAVY = ("agents", "openai", "mcp", "dask", "distributed", "matplotlib", "z3")
SOLVERS = ("z3",)
SIZES = 150, 1500
LARGE_PROJECT = "arinc653"
TEXTBOOK = "abrial-cars", "abrial-brp", "abrial-doors"

Rows = Iterator[list[object]]
"""Each row ends in whether the target is met."""


def start_up() -> Rows:
    commands = re.findall(r"^  (\w+)  ", run_cli("--help").stdout.split("Commands:")[1], re.M)
    seconds = {
        command: median(run_cli(*command.split(), "--help").seconds for _ in range(3))
        for command in ("", *commands)
    }
    floor = median(measure([sys.executable, "-c", "import typer"]).seconds for _ in range(3))
    yield ["Python and typer alone", floor, None]
    for command in dict.fromkeys(("", max(seconds, key=seconds.__getitem__))):
        label = f"{command} --help (the slowest)" if command else "--help"
        yield [label, seconds[command], seconds[command] < 0.2]


def imports(scratch: Path) -> Rows:
    correct, dataset, run = EXAMPLE.parents[1] / EXAMPLE.name, scratch / "mutants", scratch / "run"
    commands: list[tuple[str, list[str | Path], tuple[str, ...]]] = [
        ("--help", [], ()),
        ("show", [EXAMPLE], ()),
        ("convert --to text", [EXAMPLE, "--out", scratch / "text"], ()),
        ("check --no-prove", [EXAMPLE], ()),
        ("check", [EXAMPLE], SOLVERS),
        ("explain", [EXAMPLE], SOLVERS),
        ("repair --strategy symbolic", [EXAMPLE], SOLVERS),
        ("mutate", [correct, "--out", dataset], SOLVERS),
        ("eval --strategy symbolic --jobs 1", [dataset, "--out", run], SOLVERS),
        ("report", [run], ()),
        ("trace list", [], ()),
    ]
    for command, arguments, allowed in commands:
        result = run_cli(*command.split(), *arguments, python_options=["-X", "importtime"])
        modules = set(re.findall(r"^import time:.*\d \| +(\S+)$", result.stderr, re.M))
        heavy = [name for name in HEAVY if name in modules]
        yield [command, len(modules), " ".join(heavy) or "none", set(heavy) <= set(allowed)]


def wide_project(size: int) -> Project:
    """One machine with `size` events, each with its own variable and invariant."""
    numbers = range(size)
    lines = ["machine wide", "variables", *(f"v{i}" for i in numbers), "invariants"]
    lines += [f"@inv{i} v{i} ∈ 0 ‥ {i + 10}" for i in numbers]
    lines += ["events", "event INITIALISATION then", *(f"@act{i} v{i} ≔ 0" for i in numbers), "end"]
    lines += [f"event e{i} where @g v{i} < {i + 10} then @a v{i} ≔ v{i} + 1 end" for i in numbers]
    return parse_project_text("\n".join([*lines, "end"]))


def scaling(scratch: Path) -> Rows:
    for size in SIZES:
        save_as_rodin(wide_project(size), scratch / f"wide{size}")
    for options in (["--no-prove"], []):
        small, large = (run_cli("check", scratch / f"wide{size}", *options) for size in SIZES)
        time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
        met = max(time, memory) <= 12 and small.exit_code == large.exit_code == 0
        sizes = round(small.megabytes), round(large.megabytes)
        yield [
            " ".join(["check", *options]),
            small.seconds,
            large.seconds,
            time,
            *sizes,
            memory,
            met,
        ]


def second_check(scratch: Path, corpus: Corpus | None) -> Rows:
    save_as_rodin(wide_project(SIZES[1]), scratch / f"{SIZES[1]} events")
    projects = [scratch / f"{SIZES[1]} events"]
    if corpus is not None:
        projects += map(corpus.project, TEXTBOOK)
    for project in projects:
        first, second = (run_cli("check", project, home=scratch / "home") for _ in range(2))
        yield [project.name, first.seconds, second.seconds, second.seconds <= 0.75 * first.seconds]


def edits_of(project: Project) -> Iterator[tuple[str, Edit]]:
    """Additions that keep a correct project correct, at both ends of its refinements."""
    checked = check_project(project)
    for end, machine in (("last", project.machines[-1]), ("first", project.machines[0])):
        event = next(e for e in checked.machines[machine.name].events.values() if e.guards)
        guard, invariant = (
            to_text(clauses[-1].formula)
            for clauses in (event.guards, checked.machines[machine.name].invariants)
        )
        for edit in (
            addition(project, "guard", machine.name, event.label, f"({guard}) ∨ 1 = 0"),
            addition(project, "invariant", machine.name, None, f"({invariant}) ∨ 1 = 0"),
        ):
            yield f"{edit.kind} added to the {end} machine", edit


def recheck(scratch: Path, corpus: Corpus | None) -> Rows:
    if corpus is None:
        return
    files = load_project(corpus.project(LARGE_PROJECT))

    def check(project: Path, home: str) -> tuple[Measurement, int]:
        result = run_cli("check", project, "--json", home=scratch / home)
        return result, sum(
            po["status"] != "proved" for po in json.loads(result.stdout)["obligations"]
        )

    first, left = check(files.path, "warm")
    yield ["none, cold cache", first.seconds, left, None]
    second, left = check(files.path, "warm")
    yield ["none, second check", second.seconds, left, second.seconds <= 0.75 * first.seconds]
    for number, (name, edit) in enumerate(edits_of(files.project)):
        files.write_to(scratch / f"edit{number}", apply_edits(files.project, [edit]))
        shutil.copytree(scratch / "warm", scratch / f"home{number}")
        result, left = check(scratch / f"edit{number}", f"home{number}")
        yield [name, result.seconds, left, result.seconds < 5]


def side_by_side(other: Path, runs: int, most: float, project: Path, *options: str) -> list[object]:
    """The median wall and CPU times of a cold check there and here, which take turns."""
    found: dict[Path, list[Measurement]] = {other: [], ROOT: []}
    for turn in range(runs):
        for checkout in (other, ROOT) if turn % 2 else (ROOT, other):
            found[checkout].append(run_cli("check", project, *options, checkout=checkout))
    theirs, ours = (median(each.seconds for each in found[key]) for key in (other, ROOT))
    cpu = [median(each.cpu_seconds for each in found[key]) for key in (other, ROOT)]
    verified = all(each.exit_code == 0 for each in found[ROOT])
    name, met = " ".join([project.name, *options]), verified and ours <= most * theirs
    return [name, theirs, ours, f"{ours / theirs:.0%}", *cpu, f"{most:.0%}", met]


def cold_textbook(corpus: Corpus | None, other: Path | None, runs: int) -> Rows:
    if corpus and other:
        for project in map(corpus.project, TEXTBOOK):
            yield side_by_side(other, runs, 0.75, project)
            yield side_by_side(other, runs, 0.75, project, "--ignore-rodin-proofs")


def cold_large(corpus: Corpus | None, other: Path | None) -> Rows:
    if corpus and other:
        yield side_by_side(other, 1, 0.5, corpus.project(LARGE_PROJECT))


def other_checkout(text: str) -> Path:
    folder = Path(text).resolve()
    if not (folder / "eventb_repair" / "__main__.py").is_file() or folder == ROOT:
        raise argparse.ArgumentTypeError(f"{text} is not another checkout of eventb-repair")
    return folder


def main() -> None:
    parser = argument_parser(__doc__, needs_corpus=False)
    parts = ("start-up", "imports", "scaling", "second", "recheck", "cold", "cold-large")
    parser.add_argument("--only", choices=parts, action="append", help="run this part alone")
    parser.add_argument("--against", type=other_checkout, metavar="DIR", help="for the cold parts")
    parser.add_argument("--runs", type=int, default=11, help="of each cold textbook check")
    arguments = parser.parse_args()
    other = arguments.against
    if {"cold", "cold-large"} & set(arguments.only or ()) and not (other and arguments.corpus):
        parser.error("the cold parts need --against and the corpus")
    cold = ["cold check", "there: s", "here: s", "share", "there: CPU s", "here: CPU s"]
    small, large = (f"{size:,}" for size in SIZES)
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        tables = [
            (["start-up", "s", "under 0.2 s"], start_up()),
            (["imports", "modules", "heavy ones", "only those it uses"], imports(scratch)),
            (
                [
                    "events",
                    f"{small}: s",
                    f"{large}: s",
                    "×",
                    f"{small}: MB",
                    f"{large}: MB",
                    "×",
                    "at most 12×",
                ],
                scaling(scratch),
            ),
            (
                ["check twice", "first: s", "second: s", "at most 75%"],
                second_check(scratch, arguments.corpus),
            ),
            (
                [f"edit of {LARGE_PROJECT}", "s", "open POs", "at most 75%, or 5 s"],
                recheck(scratch, arguments.corpus),
            ),
            ([*cold, "at most", "met"], cold_textbook(arguments.corpus, other, arguments.runs)),
            ([*cold, "at most", "met"], cold_large(arguments.corpus, other)),
        ]
        for checkout in filter(None, (ROOT, other)):
            compileall.compile_dir(checkout, quiet=2, rx=re.compile(r"[/\\](\.venv|tests)[/\\]"))
        for part, (header, pending) in zip(parts, tables, strict=True):
            if part in (arguments.only or parts) and (rows := list(pending)):
                print_table(header, rows)
                missed |= any(row[-1] is False for row in rows)
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main()
