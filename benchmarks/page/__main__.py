"""How long the page of `check --html` takes to open in headless Chromium."""

import sys
import tempfile
from pathlib import Path
from statistics import median

import eventb_repair
from benchmarks.harness import argument_parser, print_table
from tests.browser import opened

RUNS = 5
SECONDS = 2
_FIRST_FRAME = """() => new Promise((drawn) =>
    requestAnimationFrame(() => setTimeout(() => drawn(performance.now() / 1000))))"""


def opening(path: Path) -> tuple[float, float]:
    """In a new browser, until the loaded page is drawn: seconds, and its process's CPU seconds."""
    with opened(path) as page:
        seconds = page.evaluate(_FIRST_FRAME)
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable")
        metrics = session.send("Performance.getMetrics")["metrics"]
    return seconds, next(each["value"] for each in metrics if each["name"] == "ProcessTime")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--project", default="arinc653")
    arguments = parser.parse_args()
    report = eventb_repair.check(arguments.corpus.project(arguments.project), explain=True)
    with tempfile.TemporaryDirectory() as folder:
        report.write_html(path := Path(folder, "page.html"))
        megabytes = path.stat().st_size / 1e6
        seconds, cpu = zip(*(opening(path) for _ in range(RUNS)), strict=True)
    met = median(seconds) < SECONDS
    row = [len(report.results), megabytes, median(seconds), max(seconds), median(cpu), met]
    print_table(
        ["project", "POs", "MB", "median s", "most s", "CPU s", f"under {SECONDS} s"],
        [[arguments.project, *row]],
    )
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
