"""`check --html` and `--csv`."""

import csv
import json
import re
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pytest

import eventb_repair
from eventb.formats import parse_project_text, save_as_rodin
from eventb.model import Clause
from eventb_repair.render.review.chain import HEIGHT, chain_of
from tests.browser import needs_chromium, opened
from tests.eventb.formats.samples import snapshot
from tests.eventb_repair.garage import (
    CORRECT,
    FAULTY,
    REFINEMENT,
    TWICE_FAULTY,
    as_rodin,
    as_text,
    store_manual_proof,
)

SAMPLE = Path(__file__).parent / "samples" / "baseline-1.json"
HOSTILE = '=1+1;@A1"><img src=x onerror=alert(1)></script></style>\x1b[2J'


@pytest.fixture
def check(cli, tmp_path):
    """Checks a project, and writes page.html and table.csv."""

    def run(folder, *more):
        outputs = "--html", tmp_path / "page.html", "--csv", tmp_path / "table.csv"
        return cli("check", folder, "--jobs", 1, *outputs, *more)

    return run


def table(folder):
    with (folder / "table.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


def verdict(folder):
    page = (folder / "page.html").read_text("utf-8")
    return re.search('id="verdict"><strong>(.*)</strong> (.*)</p>', page).groups()


def test_the_table_has_each_po_with_its_prover_and_cause(check, tmp_path):
    ran = check(as_text(tmp_path), "--json")
    assert (ran.code, ran.json["ok"], ran.err.count("Wrote ")) == (1, False, 2)
    rows = table(tmp_path)
    assert list(rows) == [po["name"] for po in ran.json["obligations"]]
    good, bad = rows["enter/inv1/INV"], rows["enter/inv2/INV"]
    assert (good["status"], good["proved_by"], good["cause"]) == ("proved", "z3", "")
    assert (bad["status"], bad["proved_by"], bad["goal"]) == ("refuted", "", "n + 1 ≤ cap")
    assert (bad["counterexample"], bad["cause"][:7]) == ("n = 1, cap = 1", "event: ")


RODIN = {
    "proved by hand": ("m0.bps", "", ""),
    "proved automatically": ("m0.bps", 'psManual="true"', 'psManual="false"'),
    "proved another sequent": ("m0.bpo", "0∈ℕ", "1∈ℕ"),
    "proved, not compared": ("m0.bpo", "poFile", "other"),
    "reviewed": ("m0.bps", "1000", "500"),
    "open": ("m0.bps", "1000", "-99"),
    "broken": ("m0.bps", "psManual", "psBroken"),
    "": ("m0.bps", "</", ""),
}


@pytest.mark.parametrize("status", RODIN)
def test_rodin_s_status_stands_beside_ours(check, tmp_path, status):
    folder, po = as_rodin(tmp_path), "INITIALISATION/inv1/INV"
    store_manual_proof(folder, FAULTY, "m0", po)
    name, old, new = RODIN[status]
    (folder / name).write_text((folder / name).read_text("utf-8").replace(old, new), "utf-8")
    check(folder, "--no-prove")
    assert (table(tmp_path)[po]["status"], table(tmp_path)[po]["rodin"]) == ("unchecked", status)


PASSES = "Passes the check, but is not verified"
VOID = CORRECT.replace("cap ∈ ℕ1", "cap ∈ ℕ1 @axm2 cap < 1")
VERDICTS = {
    "sound": (CORRECT, [], "Verified", "every PO"),
    "refuted": (FAULTY, [], "Not verified", "1 PO refuted"),
    "error": (CORRECT.replace("n > 0", "n > 0 @g N > 0"), [], "Not verified", "1 error"),
    "void": (VOID, [], "Not verified", "contradiction"),
    "allowed": (VOID, ["--allow", "contradiction"], PASSES, "contradiction"),
    "accepted": (TWICE_FAULTY, ["--baseline", SAMPLE], PASSES, "2 POs accepted"),
    "not tried": (FAULTY, ["--no-prove"], PASSES, "no PO was tried"),
    "a part": (FAULTY, ["--component", "site"], "Verified in part", "every PO"),
}


@pytest.mark.parametrize("case", VERDICTS)
def test_the_page_says_verified_only_of_a_verified_model(check, tmp_path, case):
    text, options, headline, ground = VERDICTS[case]
    check(as_text(tmp_path, text), *options)
    assert verdict(tmp_path)[0] == headline
    assert ground in verdict(tmp_path)[1]


@pytest.mark.parametrize("option", ["--html", "--csv"])
def test_a_report_replaces_only_its_own_kind(cli, tmp_path, option):
    folder = as_text(tmp_path)
    (folder / "more.txt").write_text("context more end")
    (tmp_path / "link").symlink_to(folder / "more.txt")
    (tmp_path / "dangling").symlink_to(folder / "m9.bum")
    before = snapshot(folder)
    inside = ["garage.eventb", "more.txt", "m1.bum", "new/../more.txt", ".", "more.txt/below"]
    for path in [*(folder / name for name in inside), tmp_path / "link", tmp_path / "dangling"]:
        ran = cli("check", folder, "--no-prove", option, path)
        assert (ran.code, ran.out) == (2, ""), path
        assert "internal error" not in ran.err
    assert snapshot(folder) == before
    for _ in range(2):
        assert cli("check", folder, "--no-prove", option, folder / "out" / "report").code == 0
    assert cli("check", folder, "--html", tmp_path / "x", "--csv", tmp_path / "x").code == 2


def test_the_api_writes_both(tmp_path):
    report = eventb_repair.check(as_text(tmp_path), explain=True)
    report.write_html(str(tmp_path / "page.html"))
    report.write_csv(str(tmp_path / "table.csv"))
    assert report.explanations["m0", "enter/inv2/INV"].trace
    assert (verdict(tmp_path)[0], len(table(tmp_path))) == ("Not verified", 6)


def test_no_box_of_a_branching_chain_covers_another():
    text = """context a end context b end context c extends a b end context alone end
        machine m sees a end machine left refines m sees c end machine right refines m sees b end
        machine below refines left sees c end machine other end"""
    chain = chain_of(parse_project_text(text))
    assert (len(chain.boxes), len(chain.arrows)) == (9, 9)
    for one, other in combinations(chain.boxes, 2):
        assert abs(one.x - other.x) > chain.box_width or abs(one.y - other.y) > HEIGHT
    tops = {box.name: box.y for box in chain.boxes}
    assert all(tops[a.target] < tops[a.source] for a in chain.arrows if a.relation != "sees")


def shown(page):
    return page.locator("#table tbody tr:not([hidden]) a").all_text_contents()


def mark(page, text):
    return page.locator(".line", has_text=text).first.locator(".badge")


@needs_chromium
def test_the_page_in_a_browser(check, tmp_path):
    text = (TWICE_FAULTY + REFINEMENT).replace("event leave\n", "event leave where @odd n ≠ 9\n")
    text = text.replace("extends leave end", "extends leave where @slip N > 0 end")
    check(as_text(tmp_path, text), "--baseline", SAMPLE)
    rows = table(tmp_path)
    assert (rows["enter/inv2/INV"]["status"], rows["enter/inv2/INV"]["verdict"]) == (
        "accepted",
        "refuted",
    )
    assert rows["leave/inv1/INV"]["baseline"].startswith("stale: ")
    with opened(tmp_path / "page.html") as page:
        assert page.locator("svg a title").all_text_contents() == [
            "m0: 1 of 6 refuted",
            "m1: error",
            "site: no POs",
        ]
        marks = [mark(page, each).inner_text() for each in ("@inv1", "@inv2", "@slip")]
        assert marks == ["1 of 3 refuted", "1 of 3 accepted", "error"]
        assert mark(page, "@axm1").count() == 0
        accepted = page.locator(".card.accepted").inner_text()
        assert "It is refuted, not proved. Reason: The barrier keeps the count." in accepted
        assert "n = 1 cap = 1" in accepted
        steps = page.locator(".card.refuted .steps td:nth-child(2)").all_inner_texts()
        assert steps == ["INITIALISATION", "leave"]
        assert page.locator(".cause").count() >= 1
        assert "leave/inv1/INV" in page.inner_text("#stale")
        links = page.eval_on_selector_all("a", "all => all.map(a => a.getAttribute('href'))")
        assert all(page.locator(link).count() == 1 for link in set(links))

        # By the keyboard alone.
        mark(page, "@inv1").press("Enter")
        assert shown(page) == [f"{e}/inv1/INV" for e in ("INITIALISATION", "enter", "leave")]
        page.keyboard.press("Tab")
        page.keyboard.type("LEAVE ℕ")
        assert (shown(page), page.inner_text("#shown")) == (["leave/inv1/INV"], "1")
        page.press("#all", "Enter")
        page.get_by_label("Status").press("o")
        assert shown(page) == ["enter/inv2/INV", "leave/inv1/INV"]
        page.select_option("[name=by]", "z3")
        assert shown(page) == []
        page.locator("summary", has_text="m0").press("Enter")
        assert not mark(page, "@inv1").is_visible()
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert mark(page, "@inv1").is_visible()
        page.evaluate("dispatchEvent(new Event('afterprint'))")
        page.locator("svg a").first.press("Enter")
        assert mark(page, "@inv1").is_visible()
        page.set_viewport_size({"width": 380, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 380


@pytest.fixture
def hostile(check, cli, tmp_path):
    """The reports on a model with markup and a formula in each label, comment and reason."""
    text = HOSTILE.replace("\x1b", "\u202e")  # XML has no escape character
    project = parse_project_text(FAULTY, "garage")
    machine = project.machine("m0")
    invariants = (machine.invariants[0], Clause(text, "n ≤ cap", comment=text))
    events = (machine.events[0], replace(machine.events[1], label=f"+{text}", comment=text))
    machine = replace(machine, invariants=invariants, events=events, comment=text)
    folder = tmp_path / "<i>&"
    save_as_rodin(project.with_component(machine), folder)
    baseline = tmp_path / "baseline.json"
    cli("check", folder, "--jobs", 1, "--write-baseline", baseline)
    typed = baseline.read_text("utf-8").replace('""', json.dumps(f" \t{HOSTILE}"))
    baseline.write_text(typed, "utf-8")
    assert check(folder, "--baseline", baseline).code == 0


def test_labels_stay_text_in_a_spreadsheet(hostile, tmp_path):
    rows = table(tmp_path).values()
    cells = [part for row in rows for cell in row.values() for part in cell.split(";")]
    assert [cell for cell in cells if re.match(r'[\s"]*[=+@-]', cell)] == []
    assert any(row["name"].startswith("'+=1+1;'@A1") for row in rows)
    assert any(row["baseline"].startswith("'=1+1") for row in rows)
    assert all(cell.isprintable() for cell in cells)


@needs_chromium
def test_labels_and_comments_stay_text_on_the_page(hostile, tmp_path):
    plain = HOSTILE.partition("\x1b")[0]
    with opened(tmp_path / "page.html") as page:
        assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
        assert page.inner_text("h1") == "<i>&"
        for part in (".comment", ".label", ".card h4", ".card dd", ".steps", "#table"):
            assert plain in "".join(page.locator(part).all_text_contents()), part
        assert not re.search("[\x1b\u202e]", page.content())
        mark(page, "n ≤ cap").click()
        assert plain in page.inner_text("#scope")
