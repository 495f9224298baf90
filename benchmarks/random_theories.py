"""Seeded random sequents over a small theory: defined operators, `COND` and datatypes."""

import random
import re
from collections.abc import Iterator
from itertools import product

from eventb.evaluator import Constructed, Value, evaluate
from eventb.formula import conj, free_names, parse_type, typed_predicate, well_definedness
from eventb.prover import Verdict
from eventb.refuter import confirm, read_state
from eventb.sequents import Assumptions, Sequent
from eventb.theories import Theory, language_with
from eventb.theories.source import Datatype, Operator

SEQUENCE = (("s", "ℙ(ℤ×T)"),)
LIST = (("l", "List(T)"),)
TREE = (("t", "Tree"),)
OPERATORS = (
    Operator("seq", (("a", "ℙ(T)"),), "ℙ(ℙ(ℤ×T))", body="{n,f·n∈ℕ ∧ f∈1‥n→a ∣ f}"),
    Operator("size", SEQUENCE, "ℤ", "s∈seq(T)", "card(s)"),
    Operator("first", SEQUENCE, "T", "s∈seq(T) ∧ s≠∅", "s(1)"),
    Operator("push", (*SEQUENCE, ("e", "T")), "ℙ(ℤ×T)", "s∈seq(T)", "s∪{card(s)+1↦e}"),
    Operator("rest", SEQUENCE, "ℙ(ℤ×T)", "s∈seq(T) ∧ s≠∅", "λi·i∈1‥card(s)−1 ∣ s(i+1)"),
    Operator("larger", (("a", "ℤ"), ("b", "ℤ")), "ℤ", body="COND(a<b, b, a)", infix=True),
    Operator("below", (("a", "ℤ"), ("b", "ℤ")), None, body="a<b", infix=True),
    Operator(
        "length", LIST, "ℤ", inductive="l", cases=(("nil", "0"), ("cons(x,r)", "1+length(r)"))
    ),
    Operator(
        "has",
        (*LIST, ("e", "T")),
        None,
        inductive="l",
        cases=(("nil", "⊥"), ("cons(x,r)", "x=e ∨ has(r,e)")),
    ),
    Operator("others", (("a", "ℙ(T)"),), "ℙ(T)", body="T ∖ a"),
    Operator("small", (("a", "ℤ"),), None, body="∀n·n∈1‥2 ⇒ a+n<4"),
    Operator("share", (("a", "ℤ"),), "ℤ", "6÷a ≥ 0", "6÷a"),
    Operator(
        "nodes",
        TREE,
        "ℤ",
        inductive="t",
        cases=(("leaf", "0"), ("node(a,x,b)", "nodes(a)+1+nodes(b)")),
    ),
    Operator(
        "mirror",
        TREE,
        "Tree",
        inductive="t",
        cases=(("leaf", "t"), ("node(a,x,b)", "node(mirror(b),x,mirror(a))")),
    ),
    Operator(
        "join",
        (*LIST, ("m", "List(T)")),
        "List(T)",
        inductive="l",
        cases=(("nil", "m"), ("cons(x,r)", "cons(x,join(r,m))")),
    ),
)
DATATYPES = (
    Datatype("List", ("T",), (("nil", ()), ("cons", (("head", "T"), ("tail", "List"))))),
    Datatype(
        "Tree",
        (),
        (("leaf", ()), ("node", (("left", "Tree"), ("item", "ℤ"), ("right", "Tree")))),
    ),
    Datatype("Colour", (), (("red", ()), ("green", ()))),
)
LISTS = Theory("Lists", parameters=("T",), datatypes=DATATYPES, operators=OPERATORS)


_TYPES = {"n": "ℤ", "l": "List(ℤ)", "s": "ℙ(ℤ×ℤ)", "c": "Colour", "t": "Tree"}
_GRAMMAR = {
    "P": (
        *("N < N", "N = N", "N below N", "has(L, N)", "L = L", "L ≠ L", "C = C", "B = B"),
        *("L ∈ List(ℕ)", "S ∈ seq(ℕ1)", "small(N)", "C ∈ others({C})", "N ≥ 0", "N ≤ N"),
        *("¬(P)", "(P) ⇒ (P)", "(P) ∨ (P)", "(∀n·n∈0‥1 ⇒ (P))", "(∃c·c∈Colour ∧ (P))"),
    ),
    "N": (
        *("n", "1", "length(L)", "head(L)", "size(S)", "first(S)", "((N) larger (N))"),
        *("COND(P, N, N)", "nodes(B)", "item(B)", "share(N)", "(N + N)"),
    ),
    "L": ("l", "(nil ⦂ List(ℤ))", "cons(N, L)", "tail(L)", "join(L, L)"),
    "S": ("s", "{1↦0}", "push(S, N)", "rest(S)"),
    "C": ("c", "red", "COND(P, C, green)"),
    "B": ("t", "leaf", "node(B, N, B)", "mirror(B)", "left(B)"),
}
"""The first two forms of each kind end the recursion soonest."""


def _list(*items: int) -> Constructed:
    return Constructed("cons", 1, (items[0], _list(*items[1:]))) if items else Constructed("nil", 0)


_LEAF = Constructed("leaf", 0)
_TWIG = Constructed("node", 1, (_LEAF, 1, _LEAF))
_VALUES: dict[str, tuple[Value, ...]] = {
    "n": (-1, 0, 1, 2),
    "l": (_list(), _list(1), _list(-1), _list(0, 2), _list(1, 1, 0)),
    "s": tuple(map(frozenset, ([], [(1, 1)], [(2, 1)], [(1, 0), (2, 1)]))),
    "c": (Constructed("red", 0), Constructed("green", 1)),
    "t": (_LEAF, _TWIG, Constructed("node", 1, (_TWIG, 0, _LEAF))),
}


def _text(draw: random.Random, kind: str, depth: int) -> str:
    form = draw.choice(_GRAMMAR[kind][: None if depth > 0 else 2])
    return re.sub(r"\b[PNLSCB]\b", lambda part: _text(draw, part[0], depth - 1), form)


def theory_sequents(seed: int) -> Iterator[Sequent]:
    """Each is well defined. Every other one has a hypothesis of its own."""
    draw, language = random.Random(seed), language_with((LISTS,))
    env = {name: parse_type(text, language) for name, text in _TYPES.items()}
    while True:
        for count in (1, 2):
            stated = [typed_predicate(_text(draw, "P", 2), env, language) for _ in range(count)]
            *known, goal = (part for each in stated for part in (well_definedness(each), each))
            yield Sequent(Assumptions(), tuple(known), goal)


def is_wrong_for_theory(claim: Sequent, verdict: Verdict) -> bool:
    """Whether it is proved though a small state breaks it, or refuted by one that does not."""
    if verdict.counterexample:
        state = read_state(claim, verdict.counterexample.values)
        return state is None or not confirm(claim, state)
    fails = conj(claim.failure)
    names = list(free_names(fails))
    rows = product(*(_VALUES[name] for name in names))
    return verdict.proved and any(evaluate(fails, dict(zip(names, r, strict=True))) for r in rows)
