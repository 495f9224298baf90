"""The whole `repair` process on a sample of a dataset's mutants, each with a cold cache."""

import argparse
from pathlib import Path
from statistics import median, quantiles

from benchmarks.harness import print_table, run_cli
from eval.mutants.dataset import load_dataset
from eval.runs.plan import chosen_mutants


def _row(folder: Path, limit: int, all_machines: bool) -> list[object]:
    dataset, runs = load_dataset(folder), []
    for mutant in chosen_mutants(dataset, limit):
        options = ["--unknown", "--strategy", "symbolic"]
        options += [] if all_machines else ["--machine", mutant.machine]
        runs.append(run_cli("repair", dataset.path_of(mutant), *options))
    seconds = [run.seconds for run in runs]
    solved = sum(run.exit_code == 0 for run in runs)
    high = quantiles(seconds, n=10, method="inclusive")[-1]
    peak = round(max(run.megabytes for run in runs))
    return [folder.name, len(runs), solved, median(seconds), high, max(seconds), peak]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", type=Path, nargs="+", help="folders made by `mutate`")
    parser.add_argument("--limit", type=int, default=50, help="mutants of each dataset")
    parser.add_argument(
        "--all-machines", action="store_true", help="unlike `eval`, check the abstractions too"
    )
    arguments = parser.parse_args()
    header = ["dataset", "mutants", "exit 0", "median s", "90% s", "most s", "peak MB"]
    print_table(
        header, [_row(each, arguments.limit, arguments.all_machines) for each in arguments.datasets]
    )


if __name__ == "__main__":
    main()
