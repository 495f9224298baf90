import sys

import pytest

from eventb.repair.budget import Budget


def test_work_that_never_asks_for_the_time_is_interrupted():
    budget, steps = Budget(0), []

    def endless():
        steps.append("begun")
        while True:
            pass

    budget.enforce(endless)
    assert (steps, budget.ran_short) == (["begun"], True)


def test_work_that_ends_in_time_keeps_its_own_errors():
    budget = Budget(600)
    with pytest.raises(ZeroDivisionError):
        budget.enforce(lambda: 1 / 0)
    assert not budget.ran_short


def test_an_interruption_that_a_destructor_swallows_is_not_reported(monkeypatch):
    reports, steps = [], []
    monkeypatch.setattr(sys, "unraisablehook", reports.append)

    class Slow:
        def __del__(self):
            steps.append("destroying")
            while True:
                pass

    def work():
        Slow()
        while True:
            pass

    Budget(0).enforce(work)
    assert (steps, reports, sys.unraisablehook) == (["destroying"], [], reports.append)
