"""Do the mutants of the three textbook projects open the POs that they open in Rodin?"""

import json
import sys
import tempfile
import time

import eventb_repair
from benchmarks.harness import Corpus, argument_parser, print_table
from eval.mutants.dataset import Mutant
from eventb.prover import ProverSettings

TEXTBOOK = ("abrial-cars", "abrial-brp", "abrial-doors")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    corpus: Corpus = arguments.corpus
    prover = ProverSettings(jobs=arguments.jobs, cache=False)
    rows, differences = [], []
    for name in TEXTBOOK:
        started = time.perf_counter()
        with tempfile.TemporaryDirectory() as folder:
            manifest = eventb_repair.mutate(corpus.project(name), folder, prover=prover).manifest
        seconds = time.perf_counter() - started
        theirs = {
            (each["machine"], each["event"], each["label"]): (set(each["open"]), each["error"])
            for each in json.loads((corpus.root / "mutants" / f"{name}.json").read_bytes())
        }
        other = [m for m in manifest.mutants if theirs.get(_key(m)) != _effect(m)]
        differences += [f"{m}: {_effect(m)}, but in Rodin {theirs.get(_key(m))}" for m in other]
        in_rodin = sum(bool(opened or error) for opened, error in theirs.values())
        counts = len(manifest.mutants), len(manifest.noticed), len(theirs), in_rodin
        rows.append((name, *counts, len(other), seconds))
    header = ("project", "deletions", "noticed", "Rodin: deletions", "Rodin: noticed")
    print_table((*header, "with other POs or errors", "seconds"), rows)
    sys.exit("\n".join(differences) or None)


def _key(mutant: Mutant) -> tuple[str, str | None, str]:
    return mutant.machine, mutant.changes[0].event, mutant.changes[0].label


def _effect(mutant: Mutant) -> tuple[set[str], bool]:
    return set(mutant.opens), bool(mutant.errors)


if __name__ == "__main__":
    main()
