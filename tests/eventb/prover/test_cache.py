import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import eventb
from eventb.home import cache_folder
from eventb.prover import Counterexample, Prover, ProverSettings, Status, Verdict
from eventb.prover.runtime import cache
from eventb.prover.runtime.cache import FILE_NAME, DiskCache
from eventb.prover.runtime.digests import Digests
from tests.eventb.prover.sequents import sequent
from tests.shared_data import ROOT

CLAIMS = [sequent("x>1 ⊢ x>0"), sequent("x>0 ⊢ x>1")]
PROVED = Verdict(Status.PROVED, "z3")
REFUTED = Verdict(Status.REFUTED, "z3", Counterexample((("s", "∅"),), 1, "s ≠ ∅"), "a hint")


def run(claims=CLAIMS, **settings):
    with Prover(ProverSettings(jobs=1, **settings)) as prover:
        return prover.prove_all(claims), prover.notes


def forbid_workers(monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("not cached"))


def stored(folder, verdicts, version=b"1"):
    disk = DiskCache(folder, version)
    for key, verdict in verdicts.items():
        disk.add(key, cache.encoded(verdict))
    disk.flush()
    return disk


def found(disk, keys):
    return {key: cache.decoded(text) for key, text in disk.find(keys).items()}


def run_named(text):
    with Prover(ProverSettings(jobs=1)) as prover:
        return prover.prove_all([sequent(text)], names=["m/e/inv/INV"])[0]


@pytest.mark.parametrize(
    "edited", ["x>1 ;; y>0 :: y>x ⊢ y>2", "y<9 ;; x>1 :: y>x ⊢ y>2", "x>1 :: y<9 ;; y>x ⊢ y>2"]
)
def test_a_proof_outlasts_new_hypotheses(monkeypatch, edited):
    assert run_named("x>1 :: y>x ⊢ y>2").proved
    forbid_workers(monkeypatch)
    assert run_named(edited).proved


@pytest.mark.parametrize(
    "edited", ["x>0 :: y>x ⊢ y>2", "x>1 :: y≥x ⊢ y>2", "x>1 :: y>x ⊢ y>3", "y<9 :: y>x ⊢ y>2"]
)
def test_a_proof_does_not_outlast_a_lost_hypothesis_or_a_new_goal(edited):
    assert run_named("x>1 :: y>x ⊢ y>2").proved
    assert run_named(edited).refuted


def test_a_refutation_does_not_outlast_new_hypotheses():
    assert run_named("x>0 ⊢ x>1").refuted
    assert run_named("x>0 ;; x≠1 ⊢ x>1").proved


def test_a_second_run_starts_no_solver(monkeypatch):
    first = run()
    forbid_workers(monkeypatch)
    assert run() == first
    assert [verdict.status for verdict in first[0]] == ["proved", "refuted"]


def test_without_the_cache_nothing_is_written():
    run(cache=False)
    assert not cache_folder().exists()


def test_a_quick_unknown_does_not_stand_for_a_full_attempt():
    with Prover(ProverSettings(jobs=1)) as prover:
        assert prover.refute_all(CLAIMS[:1])[0].status is Status.UNKNOWN
    assert run()[0][0].proved


def test_a_verdict_that_ran_out_of_time_does_not_stand_for_a_longer_limit():
    assert "a longer timeout" in run(timeout=1e-9)[0][0].hint
    assert run()[0][0].proved


def test_keys_tell_apart_types_names_and_where_a_predicate_stands():
    texts = [
        "x∈S ⊢ x=x",
        "x∈T ⊢ x=x",
        "y∈S ⊢ y=y",
        "⊢ finite(∅⦂ℙ(S))",
        "⊢ finite(∅⦂ℙ(T))",
        "⊢ ∀x⦂S,y⦂S·x=y",
        "⊢ ∀x⦂T,y⦂T·x=y",
        "⊢ ∃x⦂T,y⦂T·x=y",
        "x>0 ⊢ x>1",
        "x>1 ⊢ x>0",
        "x>1 ;; x>0 ⊢ x>0",
    ]
    keys = [Digests().of_sequent(sequent(text)) for text in texts]
    assert len(set(keys)) == len(texts)
    assert keys == [Digests().of_sequent(sequent(text)) for text in texts]


def test_another_prover_version_sees_nothing(tmp_path):
    stored(tmp_path, {b"k": PROVED})
    assert found(DiskCache(tmp_path, b"1"), [b"k"]) == {b"k": PROVED}
    assert found(DiskCache(tmp_path, b"2"), [b"k"]) == {}


def test_the_version_changes_with_any_module_wherever_it_is(tmp_path, monkeypatch):
    module = tmp_path / "new" / "package" / "laws.py"
    module.parent.mkdir(parents=True)
    monkeypatch.setattr(eventb, "__file__", str(tmp_path / "__init__.py"))
    versions = set()
    for text in "true", "fake":
        module.write_text(text)
        versions.add(cache.prover_version.__wrapped__())
    assert len(versions) == 2


def test_the_version_changes_with_z3(tmp_path, monkeypatch):
    before = cache.prover_version()
    (tmp_path / "libz3.so").write_text("another build")
    monkeypatch.setattr(cache, "library_folder", lambda: tmp_path)
    assert cache.prover_version.__wrapped__() != before


def test_the_version_covers_all_our_code_that_the_prover_loads():
    program = (
        "import sys, eventb.prover.runtime.worker, eventb.refuter\n"
        "for module in list(sys.modules.values()): print(getattr(module, '__file__', ''))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True)
    files = {Path(line) for line in loaded.splitlines() if "site-packages" not in line}
    ours = {file for file in files if file.is_relative_to(ROOT)}
    assert {"steps.py", "smt.py"} <= {file.name for file in ours}
    assert ours <= set(map(Path, cache.source_files()))


@pytest.mark.parametrize("on_disk", [True, False])
def test_memory_is_bounded_and_forgetting_changes_no_verdict(monkeypatch, on_disk):
    monkeypatch.setattr("eventb.prover.prover._MOST_REMEMBERED", 20)
    with Prover(ProverSettings(jobs=1, cache=on_disk)) as prover:
        for number in [*range(10), 0]:
            [verdict] = prover.prove_all([sequent(f"x>{number} ⊢ x>4")], names=["m/e/inv/INV"])
            assert verdict.status == ("proved" if number >= 4 else "refuted")
            assert len(prover._known) + prover._digests.size < 25


def test_the_sample_of_format_1_is_read(tmp_path):
    shutil.copy(Path(__file__).with_name("verdicts-1.sqlite"), tmp_path)
    assert found(DiskCache(tmp_path, b"1"), [b"p", b"r", b"x"]) == {b"p": PROVED, b"r": REFUTED}


@pytest.mark.parametrize("damage", [lambda _: b"not a database" * 99, lambda old: old[:5000]])
def test_a_damaged_cache_is_rebuilt(monkeypatch, damage):
    verdicts, _ = run()
    path = cache_folder() / FILE_NAME
    path.write_bytes(damage(path.read_bytes()))
    assert run() == (verdicts, [f"the cache {path} was damaged, and is being rebuilt"])
    forbid_workers(monkeypatch)
    assert run() == (verdicts, [])


def test_an_altered_verdict_is_not_believed(tmp_path):
    disk = stored(tmp_path, {b"k": REFUTED})
    with closing(sqlite3.connect(disk.path)) as database, database:
        database.execute("UPDATE verdicts SET verdict = replace(verdict, 'refuted', 'proved')")
    assert found(disk, [b"k"]) == {}


def test_a_home_that_cannot_be_written_costs_only_the_cache(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("EVENTB_REPAIR_HOME", str(tmp_path / "file"))
    verdicts, [note] = run()
    assert verdicts[0].proved
    assert note.startswith("verdicts were not cached in")


def test_a_full_disk_keeps_what_was_stored(tmp_path, monkeypatch):
    stored(tmp_path, {b"old": PROVED})
    connect = sqlite3.connect

    def with_no_room(*arguments, **options):
        database = connect(*arguments, **options)
        database.execute("PRAGMA max_page_count = 1")
        return database

    monkeypatch.setattr(sqlite3, "connect", with_no_room)
    disk = stored(tmp_path, {b"%d" % number: REFUTED for number in range(500)})
    assert disk.notes == [f"verdicts were not cached in {tmp_path}: database or disk is full"]
    assert found(disk, [b"old", b"1"]) == {b"old": PROVED}


def test_commands_can_share_a_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_WAIT_SECONDS", 60)

    def command(name):
        notes = []
        for number in range(15):
            disk = stored(tmp_path, {b"%b%d" % (name, number): PROVED})
            assert found(disk, [b"%b0" % name])
            notes += disk.notes
        return notes

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(command, [b"a", b"b", b"c"])) == [[], [], []]
    keys = [b"%b%d" % (name, number) for name in (b"a", b"b", b"c") for number in range(15)]
    assert len(found(DiskCache(tmp_path, b"1"), keys)) == len(keys)


def test_the_oldest_verdicts_make_room(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_MOST_VERDICTS", 2)
    disk = stored(tmp_path, dict.fromkeys([b"a", b"b", b"c"], PROVED))
    assert found(disk, [b"a", b"b", b"c"]).keys() == {b"b", b"c"}
