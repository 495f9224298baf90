"""A report as plain tables. The terminal, JSON and HTML all show these same ones."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from statistics import fmean, median

from eval import published
from eval.documents import EvalError
from eval.mutants.dataset import Manifest
from eval.mutants.operators import LOST_FACTS, OPERATORS, TOO_STRONG
from eval.reports.statistics import Criterion, Rate, compare, rate
from eval.runs.folder import Run
from eval.runs.patterns import Pattern
from eval.runs.records import Record
from eventb.repair import Outcome

Cell = str | int | float | Rate | None
Runs = Mapping[str, Run]
"""By the name that the report gives each."""

MEASURES: dict[str, Criterion] = {
    "Solved without objection": lambda record: record.clean,
    "Solved": lambda record: record.outcome is Outcome.SOLVED,
    "Restored": lambda record: record.restored,
    "Written": lambda record: record.written,
    "Wrongly written": lambda record: record.wrongly_written,
}
"""The first is the headline."""


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    columns: tuple[str, ...]
    rows: list[tuple[Cell, ...]]
    note: str = ""
    published: tuple[int, ...] = ()
    """The numbers of the rows that are the paper's."""


def cell_text(cell: Cell) -> str:
    if isinstance(cell, Rate):
        return f"{cell.count} ({cell.value:.1%})"
    if isinstance(cell, float):
        return f"{cell:.2g}" if 0 < cell < 0.1 else f"{cell:.2f}" if cell < 1000 else f"{cell:.0f}"
    return "–" if cell is None else str(cell)


def named_runs(runs: Sequence[Run]) -> dict[str, Run]:
    """By strategy, LLM and prompts; with the folder, where that leaves two alike."""
    runs = list({run.folder.resolve(): run for run in runs}.values())
    names = [_name(run) for run in runs]
    return {
        name if names.count(name) == 1 else f"{name} in {run.folder}": run
        for name, run in zip(names, runs, strict=True)
    }


def report_tables(runs: Runs, held_out: Collection[str] = ()) -> list[Table]:
    """`held_out` names the projects that no tuning has seen."""
    projects = dict.fromkeys(project for run in runs.values() for project in run.info.projects)
    for name in held_out:
        if name not in projects:
            raise EvalError(f"these runs have no project '{name}'; they have {', '.join(projects)}")

    def tuning(record: Record) -> str:
        return "held out" if record.project in held_out else "the others"

    tables = [
        *headline_tables(runs),
        _project_means(runs),
        _outcomes(runs),
        *([_breakdown(runs, "held-out", "Projects", tuning)] if held_out else []),
        _breakdown(runs, "model", "Model", lambda r: r.project),
        _breakdown(runs, "machine", "Machine", lambda r: f"{r.project}/{r.machine}"),
        _breakdown(runs, "operator", "Kind of fault", lambda r: r.operator),
        _breakdown(runs, "abstract", "Original clause", _abstractness),
        _lost_facts(runs),
        _causes(runs),
        _patterns(runs),
        _objections(runs),
        _costs(runs),
        _comparisons(runs),
        _dataset(runs),
        *_paper_tables(runs),
    ]
    return [table for table in tables if table.rows]


def rated(run: Run) -> list[Record]:
    """Too-strong invariants are left to their own table."""
    return [record for record in run.records if record.operator != TOO_STRONG]


def headline_tables(runs: Runs) -> list[Table]:
    return [table for table in (_summary(runs), _too_strong(runs)) if table.rows]


def _summary(runs: Runs) -> Table:
    rows = [(name, *_rates(rated(run))) for name, run in runs.items() if rated(run)]
    note = "In brackets: Wilson 95% intervals, over mutants."
    if any(len(rated(run)) < len(run.records) for run in runs.values()):
        note += " Too-strong invariants are counted apart."
    return Table("summary", "Summary", ("Run", *_RATE_COLUMNS), rows, note)


def gaps(runs: Runs) -> list[str]:
    """What the rates leave out, for each run that is not complete."""
    found = []
    for name, run in runs.items():
        if (missing := run.info.planned - len(run.records)) > 0:
            causes = Counter(mishap.cause for mishap in run.failed)
            found.append(
                f"{name}: {missing} of {run.info.planned} trials have no result and are in no rate "
                f"(endpoint failures: {causes['endpoint']}, crashes: {causes['crash']})"
            )
    return found


def manifest_table(manifest: Manifest) -> Table:
    def row(project: str, operator: str) -> tuple[Cell, ...]:
        mutants = [
            mutant
            for mutant in manifest.mutants
            if project in (mutant.project, "") and operator in (mutant.operator, "")
        ]
        errors, noticed = sum(bool(m.errors) for m in mutants), sum(m.noticed for m in mutants)
        counts = len(mutants), noticed - errors, errors, len(mutants) - noticed, noticed
        return project or "all", operator or "all", *counts

    rows = [row(each.name, name) for each in manifest.projects for name in manifest.operators]
    columns = ("Model", "Operator", "Mutants", "Open a PO", "Cause an error", "Silent", "Noticed")
    return Table("mutants", "Mutants", columns, [*(r for r in rows if r[2]), row("", "")])


_RATE_COLUMNS = ("Trials", *MEASURES, "Median seconds")
_OUTCOME_COLUMNS = tuple(outcome.capitalize() for outcome in published.OUTCOMES)


def _rates(records: Sequence[Record]) -> tuple[Cell, ...]:
    rates = [rate(records, measure) for measure in MEASURES.values()]
    return len(records), *rates, median(record.seconds for record in records)


def _name(run: Run) -> str:
    settings = run.info.settings
    parts = [settings.get("strategy"), settings.get("model"), settings.get("reasoning_effort")]
    parts += [run.info.prompt_set, "by kind" if settings.get("by_kind") else None]
    if most := settings.get("questions"):
        parts.append(f"with up to {most} question{'s' * (most != 1)}")
    return " ".join(str(part) for part in parts if part)


def _abstractness(record: Record) -> str:
    return "also in the abstract event" if record.in_abstract else "only here"


def _breakdown(runs: Runs, key: str, heading: str, group: Callable[[Record], str]) -> Table:
    groups: dict[str, dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for name, run in runs.items():
        for record in rated(run):
            groups[group(record)][name].append(record)
    order = [*OPERATORS] if key == "operator" else []
    labels = [*(label for label in order if label in groups), *sorted(groups.keys() - order)]
    rows = [(label, name, *_rates(rs)) for label in labels for name, rs in groups[label].items()]
    table = Table(key, f"By {heading.lower()}", (heading, "Run", *_RATE_COLUMNS), rows)
    return _without_lone_run(table, runs)


def _project_means(runs: Runs) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for name, run in runs.items():
        projects: dict[str, list[Record]] = defaultdict(list)
        for record in rated(run):
            projects[record.project].append(record)
        if len(projects) > 1:
            shares = ([rate(rs, m).value for rs in projects.values()] for m in MEASURES.values())
            rows.append((name, len(projects), *(100 * fmean(each) for each in shares)))
    note = "In per cent. Each project counts once, however many mutants it has."
    return Table("project-means", "Mean over projects", ("Run", "Projects", *MEASURES), rows, note)


def _without_lone_run(table: Table, runs: Runs) -> Table:
    if len(runs) > 1:
        return table
    at = table.columns.index("Run")
    columns = table.columns[:at] + table.columns[at + 1 :]
    rows = [row[:at] + row[at + 1 :] for row in table.rows]
    return replace(table, columns=columns, rows=rows)


def _too_strong(runs: Runs) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for name, run in runs.items():
        if records := [record for record in run.records if record.operator == TOO_STRONG]:
            measures = (lambda record: record.suggested, *MEASURES.values())
            rows.append((name, len(records), *(rate(records, each) for each in measures)))
    columns = ("Run", "Trials", "Right weakening suggested", *MEASURES)
    note = "The right repair weakens an invariant, which always draws an objection."
    return Table("too-strong", "Too-strong invariants", columns, rows, note)


def _lost_facts(runs: Runs) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for operator, (name, run) in product(LOST_FACTS, runs.items()):
        records = [record for record in run.records if record.operator == operator]
        if any(record.causes for record in records):  # the runs of earlier releases have neither
            measures = (lambda record: record.right_cause, MEASURES["Restored"])
            rows.append((operator, name, len(records), *(rate(records, m) for m in measures)))
    columns = ("Kind of fault", "Run", "Trials", "Right cause", "Restored")
    note = "Right cause: solved by added invariants alone, or by axioms that the original's imply."
    table = Table("lost-facts", "Lost axioms and invariants", columns, rows, note)
    return _without_lone_run(table, runs)


def _causes(runs: Runs) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for operator, (name, run) in product(OPERATORS, runs.items()):
        named = Counter(r.causes[0] for r in run.records if r.operator == operator and r.causes)
        rows += [(operator, name, cause, trials) for cause, trials in named.most_common()]
    columns = ("Kind of fault", "Run", "Cause", "Trials")
    return _without_lone_run(Table("causes", "The cause named first", columns, rows), runs)


def outcome_counts(run: Run) -> tuple[int, ...]:
    counts = Counter(record.outcome for record in rated(run))
    return tuple(counts[outcome] for outcome in published.OUTCOMES)


def _outcomes(runs: Runs) -> Table:
    rows: list[tuple[Cell, ...]] = [
        (name, *outcome_counts(run), len(rated(run))) for name, run in runs.items()
    ]
    unneeded = sum(r.outcome is Outcome.UNNEEDED for run in runs.values() for r in rated(run))
    note = f"The total includes {unneeded} trials in which the prover left nothing to repair."
    columns = ("Run", *_OUTCOME_COLUMNS, "Total")
    return Table("outcomes", "Outcomes", columns, rows, note if unneeded else "")


def _patterns(runs: Runs) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for name, run in runs.items():
        if counts := Counter(record.pattern for record in rated(run) if record.pattern):
            rows.append((name, *(counts[pattern] for pattern in Pattern)))
    return Table("patterns", "Failure patterns", ("Run", *map(str.capitalize, Pattern)), rows)


def _objections(runs: Runs) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for name, run in runs.items():
        solved = [record for record in rated(run) if record.outcome is Outcome.SOLVED]
        counts = Counter(kind for r in solved for kind in {each.kind for each in r.objections})
        rows += [(kind, name, counts[kind]) for kind in sorted(counts)]
    table = Table("objections", "Objections to solved repairs", ("Kind", "Run", "Trials"), rows)
    return _without_lone_run(table, runs)


def _costs(runs: Runs) -> Table:
    means: dict[str, Callable[[Record], float]] = {
        "Edits": lambda record: len(record.edits),
        "Questions": lambda record: record.questions,
        "Prover runs": lambda record: record.prover_runs,
        "LLM calls": lambda record: record.llm_calls,
        "Tokens": lambda record: record.tokens,
        "Seconds": lambda record: record.seconds,
        "Of them, search": lambda record: record.search_seconds,
    }
    rows: list[tuple[Cell, ...]] = [
        (name, *(fmean(map(cost, run.records)) for cost in means.values()), run.tokens)
        for name, run in runs.items()
        if run.records
    ]
    return Table("costs", "Mean cost of a trial", ("Run", *means, "Tokens in all"), rows)


def _comparisons(runs: Runs) -> Table:
    """Among more than three runs, each is compared with the first only."""
    rows: list[tuple[Cell, ...]] = []
    pairs = list(combinations(runs, 2))
    for first, second in pairs if len(runs) <= 3 else pairs[: len(runs) - 1]:
        for title, measure in MEASURES.items():
            found = compare(rated(runs[first]), rated(runs[second]), measure)
            if found.mutants:
                gain = 100 * (found.second - found.first)
                counts = found.mutants, gain, found.first_better, found.second_better
                rows.append((first, second, title, *counts, found.p_value))
    columns = ("A", "B", "Measure", "Mutants", "B − A, points", "A better", "B better", "p")
    note = "On the mutants that both have. p is from an exact sign test (McNemar's), uncorrected."
    return Table("comparison", "Paired comparison", columns, rows, note)


def _dataset(runs: Runs) -> Table:
    counts = [(name, each) for run in runs.values() for name, each in run.info.projects.items()]
    rows: list[tuple[Cell, ...]] = [(n, c.noticed, c.silent) for n, c in dict.fromkeys(counts)]
    theirs = tuple(range(len(rows), len(rows) + len(published.MUTANTS)))
    rows += [(f"published: {name}", count, None) for name, count in published.MUTANTS.items()]
    columns = ("Name of original model", "Number of mutants", "Silent, left out")
    return Table("I", "Table I: the mutants", columns, rows, published.CAVEAT, theirs)


def _paper_tables(runs: Runs) -> Iterator[Table]:
    """A run with no prompts stands below each table, as a baseline."""
    for number, (subject, prompt_sets) in published.TABLES.items():
        rows: list[tuple[Cell, ...]] = []
        theirs = []
        for prompts in (*prompt_sets, None):
            for name, run in runs.items():
                if run.info.prompt_set == prompts:
                    source = name.replace(f" {prompts}", "")
                    clean = sum(record.clean for record in rated(run))
                    counts = *outcome_counts(run), len(rated(run)), clean
                    rows.append((prompts or "none", source, *counts))
            if prompts:
                figures = published.RESULTS[prompts]
                theirs.append(len(rows))
                rows.append((prompts, "published", *figures, sum(figures), None))
        columns = ("Prompts used", "Run", *_OUTCOME_COLUMNS, "Total", "Solved without objection")
        title = f"Table {number}: {subject}"
        yield Table(number, title, columns, rows, published.CAVEAT, tuple(theirs))
