import subprocess
import sys
from collections import Counter

from tests.shared_data import ROOT

FOLDERS = ("agent", "benchmarks", "eval", "eventb", "eventb_repair", "prompts", "tests", "tools")


def test_no_folder_holds_more_than_20_modules():
    sizes = Counter(file.parent for name in FOLDERS for file in (ROOT / name).rglob("*.py"))
    assert sizes
    assert {folder: size for folder, size in sizes.items() if size > 20} == {}


def test_check_starts_without_the_packages_that_a_sound_model_has_no_use_for():
    program = "import sys, eventb_repair.api.checking; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).split()
    assert {"eventb.explore", "eventb.refuter", "eventb.search", "z3"}.isdisjoint(loaded)


def test_a_plain_check_imports_nothing_of_baselines_reports_or_watching():
    command = [sys.executable, "-X", "importtime", "-m", "eventb_repair", "check"]
    command += ["examples/box-office", "--no-prove"]
    log = subprocess.run(command, cwd=ROOT, text=True, capture_output=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "eventb_repair.render.findings" in loaded
    assert {"agent", "eventb_repair.baseline", "jinja2", "pydantic", "watchfiles"}.isdisjoint(
        loaded
    )
