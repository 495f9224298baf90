"""`check` exits 0 only on a verified model."""

import pytest

import eventb_repair
from eventb_repair.api.checking import CODES
from tests.eventb.explore.machines import context, event, garage, machine
from tests.eventb.pog.test_wrong_refinements import averaging

DOWN = "\nconvergent event down where @grd1 n > 0 then @act1 n ≔ n − 1 end"
VOID = garage().replace("cap ∈ ℕ1", "cap ∈ ℕ1 @axm2 cap < 1")
UNCHECKED_CLAIMS = {
    "contradictory axioms": ("contradiction", VOID),
    "no variant": ("convergence", machine("n", "n ∈ ℕ", "n ≔ 3", DOWN)),
    "converges below an ordinary event": (
        "convergence",
        machine("n", "n ∈ ℕ", "n ≔ 3", DOWN.replace("convergent ", ""))
        + machine("n", "", "n ≔ 3", DOWN.replace("down", "down refines down"), head="r refines m"),
    ),
    "no initialisation": (
        "no-initialisation",
        machine("n", "n ∈ ℕ", "n ≔ 3").replace("INITIALISATION", "start"),
    ),
}
STUCK = machine(
    "n", "n ∈ 0‥2", "n ≔ 0", event("in", "n < 2", "n ≔ n + 1"), event("out", "n > 0", "n ≔ n − 1")
) + machine(
    "n open",
    "open ∈ BOOL",
    "n ≔ 0 ;; open ≔ TRUE",
    event("in refines in", "n < 2 ;; open = TRUE", "n ≔ n + 1 ;; open ≔ FALSE"),
    event("out refines out", "n > 0 ;; open = TRUE", "n ≔ n − 1"),
    head="r refines m",
)


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "m.eventb").write_text(text, encoding="utf-8")
        return tmp_path

    return save


def levels(ran):
    return {result["ruleId"]: result["level"] for result in ran.json["runs"][0]["results"]}


@pytest.mark.parametrize("case", UNCHECKED_CLAIMS)
def test_an_unchecked_claim_fails_until_it_is_allowed(cli, saved, case):
    code, text = UNCHECKED_CLAIMS[case]
    check = "check", saved(text), "--jobs", 1
    ran = cli(*check)
    assert ran.code == 1
    assert "not verified: " in ran.out
    assert f"--allow {code}" in ran.out
    document = cli(*check, "--json").json
    assert (document["ok"], document["blocking"]) == (False, [code])
    assert {problem["severity"] for problem in document["problems"]} == {"warning"}
    assert levels(cli(*check, "--format", "sarif"))[code] == "error"
    allowed = cli(*check, "--format", "sarif", "--allow", code)
    assert (allowed.code, levels(allowed)[code]) == (0, "warning")


def test_a_harmless_warning_fails_only_on_request(saved):
    project = saved(machine("n", "n ∈ ℤ", ""))
    assert eventb_repair.check(project, prove=False).ok
    assert not eventb_repair.check(project, prove=False, fail_on=["uninitialised"]).ok


def test_ci_can_fail_on_a_new_deadlock(cli, saved):
    check = "check", saved(STUCK), "--jobs", 1
    assert cli(*check, "--explore").code == 0
    ran = cli(*check, "--fail-on", "deadlock")
    assert ran.code == 1
    assert "no event can occur after INITIALISATION, in [deadlock]" in ran.out
    assert cli("check", saved(garage()), "--jobs", 1, "--fail-on", "deadlock").code == 0


@pytest.mark.parametrize("option", ["--allow", "--fail-on"])
def test_an_unknown_code_is_refused_with_the_known_ones(cli, saved, option):
    ran = cli("check", saved(garage()), option, "dedlock")
    assert (ran.code, ran.out) == (2, "")
    assert all(code in ran.err for code in ("'dedlock'", "unread-file", "files-disagree", *CODES))


def test_a_code_is_not_both_allowed_and_failed_on(cli, saved):
    assert cli("check", saved(garage()), "--allow", "deadlock", "--fail-on", "deadlock").code == 2


def test_axioms_that_may_have_no_model_fail_only_on_request(cli, saved):
    check = "check", saved(context("f", "f ∈ ℙ(S) ⤖ S", "S")), "--jobs", 1
    ran = cli(*check)
    assert ran.code == 0
    assert "neither a model of the axioms of c nor a contradiction was found" in ran.out
    assert cli(*check, "--fail-on", "consistency-unknown").code == 1


def test_a_machine_without_a_state_is_not_explored(saved):
    report = eventb_repair.check(saved(VOID), explore=True)
    assert [problem.code for problem in report.problems] == ["contradiction"]


def test_a_repair_keeps_the_guard_that_a_repeated_division_needs(saved):
    text = averaging("mean ≔ total÷count", "result=mean'")
    head, _, tail = text.rpartition("÷")
    edits = eventb_repair.repair(saved(f"{head}+{tail}")).to_json()["edits"]
    added = {edit["text"].replace(" ", "") for edit in edits if edit["op"] == "add"}
    assert added == {"count≠0", "mean≔total÷count"}


def test_an_invariant_of_two_thousand_conjuncts(cli, saved):
    invariant = " ∧ ".join(f"x ≠ {number}" for number in range(1, 2001))
    project = saved(machine("x", f"x ∈ ℕ ;; {invariant}", "x ≔ 0", event("up", "", "x ≔ x + 1")))
    ran = cli("check", project, "--jobs", 1, "--timeout", 60)
    assert (ran.code, ran.err) == (1, "")
    assert "4 POs, 3 proved, 1 refuted" in ran.out


@pytest.mark.parametrize("case", UNCHECKED_CLAIMS)
def test_explain_gives_no_all_clear_either(cli, saved, case):
    code, text = UNCHECKED_CLAIMS[case]
    ran = cli("explain", saved(text), "--jobs", 1)
    assert (ran.code, f"[{code}]" in ran.out) == (1, True)
