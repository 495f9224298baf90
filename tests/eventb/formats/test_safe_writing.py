"""Whatever goes wrong during a write, no file is lost or half written."""

import errno
import os
import signal
import stat
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from eventb.formats import WriteError, load_project, save_as_text
from eventb.model import Clause, Machine, Project
from tests.eventb.formats.samples import EXAMPLES, copy_of, folder_with, snapshot, spliced
from tests.shared_data import ROOT

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes, links or signals")

_INTERRUPTED_WRITE = """
import os, sys, threading, time
from pathlib import Path
from eventb.formats import load_project, waiting_for_writes
from tests.eventb.formats.test_safe_writing import with_two_machines_edited

folder, stop, step, out = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), sys.argv[4:]
files = load_project(folder)
edited = with_two_machines_edited(files.project)
steps = []

def count(event, arguments):
    if event == "os.rename" or (event == "open" and "eventb-repair-tmp" in str(arguments[0])):
        steps.append(event)
        if len(steps) == step:
            os.kill(os.getpid(), stop)
            time.sleep(0.05)

def write():
    files.write_to(Path(out[0]), edited) if out else files.write(edited)

sys.addaudithook(count)
threading.Thread(target=time.sleep, args=[60], daemon=True).start()  # it could take the signal
if "WRITE_IN_THREAD" in os.environ:
    with waiting_for_writes():
        writer = threading.Thread(target=write)
        writer.start()
        writer.join()
else:
    write()
"""


def with_two_machines_edited(project):
    for machine in ("sales", "bookings"):
        project = spliced(project, (machine, None, "invariants"), 0, 0, Clause("new", "1 < 2"))
    return project


@pytest.fixture
def folder(tmp_path):
    return copy_of(EXAMPLES / "box-office", tmp_path / "project")


@pytest.fixture
def files(folder):
    return load_project(folder)


@pytest.fixture
def edited(files):
    return with_two_machines_edited(files.project)


@pytest.fixture
def before(folder):
    return snapshot(folder)


@pytest.fixture
def after(files, edited, tmp_path):
    files.write_to(tmp_path / "expected", edited)
    return snapshot(tmp_path / "expected")


@pytest.fixture
def not_root(monkeypatch):
    """Root may write anything, so where the tests run as root they get an owner's answers."""
    if os.geteuid() == 0:
        real = os.access

        def access(path, mode):
            return real(path, mode) and (mode != os.W_OK or Path(path).stat().st_mode & 0o200)

        monkeypatch.setattr(os, "access", access)


def interrupt(folder, stop, step, *out):
    command = [sys.executable, "-c", _INTERRUPTED_WRITE, folder, str(int(stop)), str(step), *out]
    assert subprocess.run(command, cwd=ROOT, check=False).returncode == -stop


def fail_on_call(monkeypatch, owner, name, number, error):
    real, calls = getattr(owner, name), []

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) == number:
            raise error
        return real(*arguments)

    monkeypatch.setattr(owner, name, failing)


def test_a_write_changes_the_edited_files_only(folder, files, edited, before, after):
    untouched = (folder / "venue.buc").stat()
    assert {path.name for path in files.write(edited)} == {"sales.bum", "bookings.bum"}
    assert snapshot(folder) == after != before
    assert (folder / "venue.buc").stat().st_mtime_ns == untouched.st_mtime_ns
    files.write(files.project)
    assert snapshot(folder) == before


@posix_only
@pytest.mark.parametrize(("step", "changed"), [(3, 0), (5, 0), (6, 1)])
def test_a_killed_write_leaves_whole_files_and_says_so(folder, before, after, step, changed):
    interrupt(folder, signal.SIGKILL, step)
    now = snapshot(folder)
    assert all(now[name] in (before[name], after[name]) for name in before)
    assert sum(now[name] != before[name] for name in before) == changed
    files = load_project(folder)
    assert "an earlier write was interrupted" in files.notes[0]
    files.write(spliced(files.project, ("sales", None, "invariants"), 0, 1))
    assert snapshot(folder).keys() == before.keys()


@posix_only
@pytest.mark.parametrize(
    ("stop", "in_thread"),
    [("SIGTERM", False), ("SIGHUP", False), ("SIGINT", False), ("SIGTERM", True)],
)
def test_a_request_to_stop_waits_until_every_file_is_written(
    folder, after, stop, in_thread, monkeypatch
):
    if in_thread:
        monkeypatch.setenv("WRITE_IN_THREAD", "1")
    interrupt(folder, getattr(signal, stop), 6)
    assert snapshot(folder) == after


@posix_only
def test_a_killed_copy_leaves_no_half_project(folder, before, tmp_path):
    interrupt(folder, signal.SIGKILL, 3, tmp_path / "out")
    assert not (tmp_path / "out").exists()
    assert snapshot(folder) == before


def test_an_exception_between_two_files_undoes_the_first(
    folder, files, edited, before, monkeypatch
):
    fail_on_call(monkeypatch, Path, "replace", 2, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        files.write(edited)
    assert snapshot(folder) == before


@pytest.mark.parametrize(("owner", "name", "call"), [(os, "fsync", 3), (Path, "replace", 2)])
def test_a_full_disk_changes_nothing(folder, files, edited, before, owner, name, call, monkeypatch):
    fail_on_call(monkeypatch, owner, name, call, OSError(errno.ENOSPC, "No space left on device"))
    with pytest.raises(WriteError, match=r"\.bum: .*no space left on device; nothing was changed"):
        files.write(edited)
    assert snapshot(folder) == before


@posix_only
def test_a_write_that_the_system_cuts_short_changes_nothing(
    folder, files, edited, before, tmp_path
):
    import resource

    limit = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limit[1]))
    try:
        with pytest.raises(WriteError, match="file too large; nothing was changed"):
            files.write(edited)
        with pytest.raises(WriteError, match="file too large; nothing was changed"):
            files.write_to(tmp_path / "out", edited)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    assert snapshot(folder) == before
    assert list(tmp_path.iterdir()) == [folder]


@posix_only
@pytest.mark.usefixtures("not_root")
@pytest.mark.parametrize(("name", "message"), [("bookings.bum", "it is"), (".", "its folder is")])
def test_what_is_read_only_stays_as_it_is(folder, files, edited, before, name, message, tmp_path):
    (folder / name).chmod(0o555)
    with pytest.raises(WriteError, match=f"{message} read-only; nothing was changed"):
        files.write(edited)
    assert snapshot(folder) == before
    files.write_to(tmp_path / "out", edited)
    assert (tmp_path / "out/bookings.bum").stat().st_mode & stat.S_IWUSR


@posix_only
def test_a_read_only_project_is_refused_before_any_work(folder, files, not_root):
    folder.chmod(0o555)
    with pytest.raises(WriteError, match="read-only"):
        files.check_writable()


@posix_only
def test_permissions_are_kept_and_the_time_is_new(folder, files, edited):
    (folder / "sales.bum").chmod(0o640)
    os.utime(folder / "sales.bum", (0, 0))
    files.write(edited)
    status = (folder / "sales.bum").stat()
    assert stat.S_IMODE(status.st_mode) == 0o640
    assert status.st_mtime > 0


@pytest.mark.parametrize("name", ["bookings.bum", "venue.buc"])
def test_nothing_is_written_once_a_file_has_changed_on_disk(folder, files, edited, name):
    path = folder / name
    status = path.stat()
    path.write_bytes(path.read_bytes().replace(b"1", b"2"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    theirs = snapshot(folder)
    assert files.changed_on_disk() == [path]
    with pytest.raises(WriteError, match=f"{name}: changed on disk since it was read"):
        files.write(edited)
    assert snapshot(folder) == theirs


@posix_only
def test_a_link_stays_a_link(folder, after, tmp_path):
    target = (folder / "sales.bum").rename(tmp_path / "common.bum")
    (folder / "sales.bum").symlink_to(target)
    files = load_project(folder)
    edited = with_two_machines_edited(files.project)
    files.write_to(tmp_path / "out", edited)
    assert target.read_bytes() != after["sales.bum"]
    files.write(edited)
    assert (folder / "sales.bum").is_symlink()
    assert target.read_bytes() == after["sales.bum"]


@posix_only
def test_a_copy_does_not_follow_links_into_folders(folder, files, edited, after, tmp_path):
    (folder / "loop").symlink_to(folder)
    files.write_to(tmp_path / "out", edited)
    assert snapshot(tmp_path / "out") == after


@posix_only
def test_a_copy_is_not_written_through_a_link(folder, files, edited, before, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/sales.bum").symlink_to(folder / "sales.bum")
    (tmp_path / "alias").symlink_to(folder)
    with pytest.raises(WriteError, match="already exists"):
        files.write_to(tmp_path / "out", edited)
    with pytest.raises(WriteError, match="is the project itself"):
        files.write_to(tmp_path / "alias", edited)
    assert snapshot(folder) == before


def test_a_copy_cannot_go_onto_the_project(folder, files, edited, before):
    with pytest.raises(WriteError, match="is the project itself"):
        files.write_to(folder / "doc" / "..", edited)
    assert snapshot(folder) == before


def test_a_copy_inside_the_project_does_not_hold_itself(folder, files, edited, before, after):
    for _ in range(2):
        files.write_to(folder / "fixed", edited)
    assert snapshot(folder) == before | {f"fixed/{name}": after[name] for name in after}
    assert load_project(folder).project == files.project


@pytest.mark.parametrize("name", ["sales.bum", "other.bum", ".project"])
def test_a_copy_overwrites_nothing_and_joins_no_other_model(files, edited, name, tmp_path):
    out = folder_with(tmp_path / "out", {name: "theirs"})
    with pytest.raises(WriteError, match=f"{name}: already exists"):
        files.write_to(out, edited)
    assert snapshot(out) == {name: b"theirs"}


def test_a_copy_cannot_go_onto_a_file(folder, files, edited):
    with pytest.raises(WriteError, match="is not a folder"):
        files.write_to(folder / "sales.bum" / "out", edited)


def test_an_event_cannot_be_removed(files):
    renamed = files.project.with_component(replace(files.project.machine("sales"), events=()))
    with pytest.raises(WriteError, match="more than an edit can change"):
        files.write(renamed)


@pytest.mark.parametrize("names", [["../m"], ["..\\m"], ["C:m"], ["m", "M"]])
def test_a_component_must_name_one_file_in_the_folder_on_any_system(names, tmp_path):
    with pytest.raises(WriteError, match="cannot be the name of a file"):
        save_as_text(Project("p", (), tuple(map(Machine, names))), tmp_path / "out")
    assert not list(tmp_path.iterdir())
