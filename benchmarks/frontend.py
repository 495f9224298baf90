"""Agreement with Rodin on the corpus, and the cost of `check --no-prove` on large projects."""

import sys

from benchmarks.harness import argument_parser, print_table, run_cli
from benchmarks.rodin_comparison import compare

LARGEST = 3
SECONDS, MEGABYTES = 4, 500


def main() -> None:
    corpus = argument_parser(__doc__).parse_args().corpus
    names = [name for name in corpus.names() if not corpus.answers(name)["errors"]]
    found = {name: compare(corpus, name) for name in names}
    differences: dict[str, list[tuple[str, ...]]] = {
        "errors of ours": [(n, e) for n in names for e in found[n].errors],
        "POs that we lack": [(n, *key) for n in names for key in found[n].missing],
        "POs that Rodin lacks": [(n, *key) for n in names for key in found[n].extra],
        "other goal": [(n, *key) for n in names for key in found[n].other_goal],
        "other hypotheses": [(n, *key) for n in names for key in found[n].other_hypotheses],
    }
    total = sum(comparison.obligations for comparison in found.values())
    print_table(
        ["projects", "Rodin's POs", *differences],
        [[len(names), total, *map(len, differences.values())]],
    )
    listed = [(kind, "/".join(place)) for kind, places in differences.items() for place in places]
    if listed:
        print_table(["difference", "where"], listed)

    run_cli("check", corpus.project(names[0]), "--no-prove")  # compiles the bytecode
    rows = []
    for name in sorted(names, key=lambda name: -found[name].obligations)[:LARGEST]:
        run = run_cli("check", corpus.project(name), "--no-prove")
        met = run.seconds < SECONDS and run.megabytes < MEGABYTES
        rows.append([name, found[name].obligations, run.seconds, round(run.megabytes), met])
    print_table(["check --no-prove", "POs", "s", "MB", f"under {SECONDS} s, {MEGABYTES} MB"], rows)
    wrong_names = any(c.errors or c.missing or c.extra for c in found.values())
    sys.exit(1 if wrong_names or not all(row[-1] for row in rows) else 0)


if __name__ == "__main__":
    main()
