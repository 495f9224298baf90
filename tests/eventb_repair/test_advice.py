"""`eventb` gives advice in words that suit any front end, and the command line adds its flag."""

import re

from eventb.advice import Advice
from eventb_repair.render.advice import FLAGS, IN_CHAT
from tests.eventb_repair.garage import FAULTY, as_text
from tests.shared_data import ROOT


def test_eventb_names_no_flag():
    files = list((ROOT / "eventb").rglob("*.py"))
    assert files
    assert [f for f in files if re.search(r"--[a-z]", f.read_text(encoding="utf-8"))] == []


def test_all_advice_can_be_followed():
    assert FLAGS.keys() == IN_CHAT.keys() == set(Advice)


def test_check_names_its_flag_for_more_time(cli, tmp_path):
    ran = cli("check", as_text(tmp_path), "--jobs", 1, "--timeout", 1e-9)
    assert "may give one (--timeout)" in " ".join(ran.out.split())


def test_repair_names_its_flag_for_a_longer_search(cli, tmp_path):
    ran = cli("repair", as_text(tmp_path, FAULTY), "--strategy", "symbolic", "--budget", 1e-9)
    assert "may find more (--budget)" in " ".join(ran.out.split())
