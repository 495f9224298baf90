"""What the benchmarks share: finding the corpus, measuring a whole process, printing a table."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

DEFAULT_SHARED = Path(__file__).resolve().parents[2] / "shared"
_SAMPLE_SECONDS = 0.01
_SAMPLES_PER_CENSUS = 20
"""Listing a process's children costs far more than reading their sizes."""


@dataclass(frozen=True)
class Corpus:
    """A folder with real projects in `corpus/` and Rodin's answers for them in `answers/`."""

    root: Path

    def names(self) -> list[str]:
        return sorted(path.stem for path in (self.root / "answers").glob("*.json"))

    def project(self, name: str) -> Path:
        return self.root / "corpus" / name

    def more(self) -> list[Path]:
        """The further projects, for which there are no answers of Rodin's."""
        return sorted((self.root / "more").glob("*/"))

    def texts(self) -> list[Path]:
        """The projects that are there in a text notation only."""
        index = json.loads((self.root / "text" / "index.json").read_text(encoding="utf-8"))
        lone = (each for each in index if each["xml_twin"] is None)
        return [self.root / "text" / each["notation"] / each["name"] for each in lone]

    def answers(self, name: str) -> Any:
        return json.loads((self.root / "answers" / f"{name}.json").read_text(encoding="utf-8"))


def argument_parser(
    description: str | None, *, needs_corpus: bool = True
) -> argparse.ArgumentParser:
    """A parser whose `corpus` is a `Corpus`; None if the folder is absent and not needed."""

    def corpus(text: str) -> Corpus | None:
        root = Path(text)
        if root.name == "corpus" and not (root / "corpus").is_dir():
            root = root.parent
        if (root / "corpus").is_dir():
            return Corpus(root)
        if needs_corpus or root != DEFAULT_SHARED:
            raise argparse.ArgumentTypeError(f"{root} has no folder 'corpus'")
        return None

    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "corpus",
        nargs="?",
        type=corpus,
        default=str(DEFAULT_SHARED),
        help="the folder that holds corpus/ and answers/ (default: ../shared)",
    )
    return parser


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    """With the children that it waited for. Always 0 on Windows."""
    megabytes: float
    """The peak resident size of the process and its children together, sampled."""
    exit_code: int
    stdout: str
    stderr: str


def measure(command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> Measurement:
    """Run a command to its end. `env` is added to this process's environment."""
    done, peak = threading.Event(), [0]
    before, start = os.times(), time.perf_counter()
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, **(env or {})},
        encoding="utf-8",
    ) as process:
        sampler = threading.Thread(target=_sample, args=(process.pid, done, peak), daemon=True)
        sampler.start()
        stdout, stderr = process.communicate()
    seconds, after = time.perf_counter() - start, os.times()
    done.set()
    sampler.join()
    cpu = after.children_user + after.children_system
    cpu -= before.children_user + before.children_system
    return Measurement(seconds, cpu, peak[0] / 1e6, process.returncode, stdout, stderr)


def _sample(pid: int, done: threading.Event, peak: list[int]) -> None:
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        family, samples = [root], 0
        while not done.wait(_SAMPLE_SECONDS):
            samples += 1
            if samples % _SAMPLES_PER_CENSUS == 0:
                family = [root, *root.children(recursive=True)]
            peak[0] = max(peak[0], sum(map(_resident_size, family)))


def _resident_size(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss)
    except psutil.Error:
        return 0


def run_cli(
    *arguments: str | Path,
    home: Path | None = None,
    python_options: Sequence[str] = (),
    checkout: Path | None = None,
) -> Measurement:
    """Measure `eventb-repair ARGUMENTS`. Without `home` it gets an empty one: a cold cache.

    `checkout` is a folder with the version of the code to run.
    """
    python_options = [*python_options, "-P"] if checkout else python_options
    command = [sys.executable, *python_options, "-m", "eventb_repair", *arguments]
    with tempfile.TemporaryDirectory() as empty:
        # An installed package has its bytecode, so this one may keep it too.
        env = {"EVENTB_REPAIR_HOME": str(home or empty), "PYTHONDONTWRITEBYTECODE": ""}
        result = measure(command, (env | {"PYTHONPATH": str(checkout)}) if checkout else env)
    if result.exit_code not in (0, 1):
        sys.exit(f"eventb-repair {' '.join(map(str, arguments))} failed:\n{result.stderr}")
    return result


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, the first column to the left and the rest to the right."""
    table = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(3, *map(len, column)) for column in zip(*table, strict=True)]
    table.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    for first, *rest in table:
        cells = [first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.2f}"
    if isinstance(value, int):
        return f"{value:,}"
    return "" if value is None else str(value)
