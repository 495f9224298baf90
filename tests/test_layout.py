from collections import Counter

from tests.shared_data import ROOT

FOLDERS = ("agent", "benchmarks", "eval", "eventb", "eventb_repair", "prompts", "tests", "tools")


def test_no_folder_holds_more_than_20_modules():
    sizes = Counter(file.parent for name in FOLDERS for file in (ROOT / name).rglob("*.py"))
    assert sizes
    assert {folder: size for folder, size in sizes.items() if size > 20} == {}
