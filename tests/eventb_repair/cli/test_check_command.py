import os
from pathlib import Path

import pytest

from tests.eventb.formats.samples import snapshot
from tests.eventb_repair import garage
from tests.eventb_repair.garage import CORRECT, UNDECIDABLE, as_rodin, as_text

MISSPELT = CORRECT.replace("n < cap", "n < Cap")


def statuses(ran):
    return {(po["component"], po["name"]): po["status"] for po in ran.json["obligations"]}


def test_a_correct_project(cli, tmp_path):
    ran = cli("check", as_rodin(tmp_path, CORRECT), "--jobs", 1)
    assert (ran.code, ran.out, ran.err) == (0, "garage: 6 POs, 6 proved\n", "")


def test_a_refuted_po_shows_its_goal_and_counterexample(cli, tmp_path):
    ran = cli("check", as_text(tmp_path), "--all")
    assert ran.code == 1
    assert "proved m0/enter/inv1/INV by " in ran.out
    assert (
        "refuted m0/enter/inv2/INV\n"
        "  goal           n + 1 ≤ cap\n"
        "  counterexample n = 1, cap = 1\n"
        "  after          n' = 2\n"
    ) in ran.out
    assert ran.out.endswith("garage: 6 POs, 5 proved, 1 refuted\n")


def test_the_json_of_a_refuted_po(cli, tmp_path):
    folder = as_text(tmp_path)
    before = snapshot(folder)
    ran = cli("check", folder, "--json")
    assert (ran.code, ran.err, ran.json["format"], ran.json["problems"]) == (1, "", 1, [])
    [refuted] = [po for po in ran.json["obligations"] if po["status"] != "proved"]
    expected = {"component": "m0", "name": "enter/inv2/INV", "status": "refuted", "goal": "n+1≤cap"}
    assert expected.items() <= refuted.items()
    assert refuted["counterexample"] == {"n": "1", "cap": "1"}
    assert refuted["after"] == {"n'": "2"}
    assert all(po["by"] for po in ran.json["obligations"])
    assert cli("check", folder, "--format", "json").out == ran.out
    assert snapshot(folder) == before


def test_no_prove_only_fails_on_errors(cli, tmp_path):
    ran = cli("check", as_text(tmp_path), "--no-prove", "--json")
    assert (ran.code, set(statuses(ran).values())) == (0, {"unchecked"})


def test_a_problem_names_its_place(cli, tmp_path):
    folder = as_text(tmp_path, MISSPELT)
    ran = cli("check", folder, "--no-prove", "--json")
    [problem] = ran.json["problems"]
    assert ran.code == 1
    assert "did you mean 'cap'" in problem.pop("message")
    assert problem == {
        "component": "m0",
        "element": "enter/grd1",
        "severity": "error",
        "code": "undeclared",
        "position": 5,
    }
    shown = cli("check", folder, "--no-prove").out.splitlines()[0]
    assert shown.startswith("error m0/enter/grd1, character 5: ")
    assert shown.endswith("[undeclared] garage.eventb:19")


def test_sarif_points_at_the_line(cli, tmp_path):
    ran = cli("check", as_text(tmp_path, MISSPELT), "--no-prove", "--format", "sarif")
    [result] = ran.json["runs"][0]["results"]
    assert ran.code == 1
    assert result["locations"][0]["physicalLocation"]["region"]["startLine"] == 19


def test_components_are_chosen_by_name_or_by_file(cli, tmp_path):
    folder = as_rodin(tmp_path, CORRECT + UNDECIDABLE + garage.REFINEMENT)

    def checked(*arguments):
        return {name for name, _ in statuses(cli("check", *arguments, "--no-prove", "--json"))}

    assert checked(folder) == {"cubes", "m0", "m1"}
    assert checked(folder, "--component", "m1", "--component", "cubes") == {"cubes", "m1"}
    assert checked(folder / "m0.bum") == {"m0"}
    assert cli("check", folder / "m0.bum", "--no-prove").out.startswith("garage (only m0): ")
    ran = cli("check", folder, "--component", "cube")
    assert ran.code == 2
    assert ran.err == "error: garage has no component 'cube'; did you mean 'cubes'?\n"


def test_a_stored_proof_counts_unless_it_is_ignored(cli, tmp_path):
    folder = as_rodin(tmp_path, UNDECIDABLE)
    garage.store_manual_proof(folder, UNDECIDABLE, "cubes", "euler/THM")
    ran = cli("check", folder, "--timeout", 0.3, "--json")
    assert (ran.code, ran.json["obligations"][0]["by"]) == (0, "rodin")
    ran = cli("check", folder, "--timeout", 0.3, "--json", "--ignore-rodin-proofs")
    assert (ran.code, statuses(ran)) == (1, {("cubes", "euler/THM"): "unknown"})


def test_no_cache_stores_nothing(cli, tmp_path):
    home, folder = Path(os.environ["EVENTB_REPAIR_HOME"]), as_text(tmp_path, CORRECT)
    assert cli("check", folder, "--no-cache").code == 0
    assert not snapshot(home)
    assert cli("check", folder).code == 0
    assert snapshot(home)


def test_the_queries_can_be_written_for_an_audit(cli, tmp_path):
    assert cli("check", as_text(tmp_path), "--emit-smt", tmp_path / "queries").code == 1
    assert any(b"(check-sat" in query for query in snapshot(tmp_path / "queries").values())


def test_exploring_adds_warnings_and_keeps_the_exit_status(cli, tmp_path):
    stuck = CORRECT.replace("n > 0", "n > cap")
    ran = cli("check", as_text(tmp_path, stuck), "--explore", "--json")
    found = {(p["code"], p["severity"]): p["element"] for p in ran.json["problems"]}
    assert ran.code == 0
    assert found["dead-event", "warning"] == "leave"
    assert ("deadlock", "warning") in found


@pytest.mark.parametrize(
    "flags",
    [
        ["--timeout", "0"],
        ["--timeout", "nan"],
        ["--jobs", "0"],
        ["--json", "--format", "sarif"],
        ["--format", "pdf"],
        ["--no-such-flag"],
    ],
)
def test_wrong_usage(cli, tmp_path, flags):
    ran = cli("check", as_text(tmp_path), *flags)
    assert (ran.code, ran.out) == (2, "")
    assert flags[0] in ran.err
