"""Machines in a few lines, for the tests of exploration and objections."""

from eventb.static import CheckedProject
from tests.small_models import checked


def clauses(prefix, text):
    """Clauses are parted by `;;`. `theorem` may stand before one."""
    parts = [part.strip() for part in text.split(";;") if part.strip()]
    return "".join(
        f"\n{'theorem ' * part.startswith('theorem')}@{prefix}{n} {part.removeprefix('theorem ')}"
        for n, part in enumerate(parts, 1)
    )


def section(keyword, body):
    return f"\n{keyword} {body}" if body else ""


def context(constants="", axioms="", sets=""):
    body = section("sets", sets) + section("constants", constants)
    return f"context c{body}{section('axioms', clauses('axm', axioms))}\nend\n"


def event(name, guards="", actions="", parameters="", witnesses=""):
    body = section("any", parameters) + section("where", clauses("grd", guards))
    body += section("with", witnesses) + section("then", clauses("act", actions))
    return f"\nevent {name}{body}\nend"


def machine(variables, invariants, start, *events, head="m"):
    events = event("INITIALISATION", actions=start) + "".join(events)
    state = section("variables", variables) + section("invariants", clauses("inv", invariants))
    return f"machine {head}{state}\nevents{events}\nend\n"


def sound(text) -> CheckedProject:
    project = checked(text)
    assert [p.message for p in project.problems if p.severity == "error"] == []
    return project


def garage(enter="n < cap", *more, invariants="n ∈ ℕ ;; n ≤ cap", start="n ≔ 0"):
    events = event("enter", enter, "n ≔ n + 1"), event("leave", "n > 0", "n ≔ n − 1"), *more
    return context("cap", "cap ∈ ℕ1") + machine("n", invariants, start, *events, head="m sees c")


def split_garage(gluing="n = a + b", enter="a + b < cap"):
    """The garage refined into a ramp and a floor: n vanishes."""
    return garage() + machine(
        "a b",
        f"a ∈ ℕ ;; b ∈ ℕ ;; {gluing}",
        "a ≔ 0 ;; b ≔ 0",
        event("enter refines enter", enter, "a ≔ a + 1"),
        event("park", "a > 0", "a ≔ a − 1 ;; b ≔ b + 1"),
        event("leave refines leave", "b > 0", "b ≔ b − 1"),
        head="r refines m sees c",
    )
