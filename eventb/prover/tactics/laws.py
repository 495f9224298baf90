"""Laws of counting, bounds and arithmetic that the solver does not know, in Event-B.

Each is well defined and true for all values of its free names. The tests evaluate every one.
`A`, `B` and `C` are sets, `r` is a relation between the types `S` and `T`, `F` is a set of sets,
and `a`, `b`, `m` and `n` are integers.
"""

from __future__ import annotations

from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from eventb.formula import Formula, Type, typed_predicate
from eventb.prover.encoding.binders import type_of
from eventb.prover.tactics.query import Arguments


def _has_least(members: str) -> str:
    return f"(∃k·∀x·x∈{members} ⇒ k≤x)"


def _has_greatest(members: str) -> str:
    return f"(∃k·∀x·x∈{members} ⇒ k≥x)"


class Law(Enum):
    """A law, as its conjuncts."""

    SMALL = (
        "(∀x,y·x∈A ∧ y∈A ⇒ x=y) ⇒ finite(A) ∧ card(A)≤1",
        "finite(A) ⇒ (card(A)=0 ⇔ A=∅)",
        "finite(A) ∧ card(A)=1 ⇒ (∃x·A={x})",
    )
    TWO = (
        "(∀x,y,z·x∈A ∧ y∈A ∧ z∈A ⇒ x=y ∨ y=z ∨ x=z) ⇒ finite(A) ∧ card(A)≤2",
        "finite(A) ∧ card(A)=2 ⇒ (∃x,y·x≠y ∧ A={x,y})",
    )
    SUBSET = ("A⊆B ∧ finite(B) ⇒ finite(A) ∧ card(A)≤card(B) ∧ (card(A)=card(B) ⇒ B⊆A)",)
    COMPARISON = (
        "finite(A) ⇒ finite(A∖B)",
        "finite(B) ⇒ finite(B∖A)",
        "finite(A) ∧ finite(B∖A) ⇒ finite(B)",
        "finite(B) ∧ finite(A∖B) ⇒ finite(A)",
        "finite(A) ∧ finite(B) ⇒ card(A)+card(B∖A)=card(B)+card(A∖B)",
    )
    UNION = (
        "finite(A∪B) ⇔ finite(A) ∧ finite(B)",
        "finite(A∪B) ⇒ finite(A∩B) ∧ card(A∪B)+card(A∩B)=card(A)+card(B)",
        "finite(A∪B) ⇒ card(A)≤card(A∪B) ∧ card(B)≤card(A∪B)",
    )
    DIFFERENCE = (
        "finite(A) ⇔ finite(A∖B) ∧ finite(A∩B)",
        "finite(A) ⇒ card(A∖B)+card(A∩B)=card(A)",
    )
    PRODUCT = (
        "finite(A) ∧ finite(B) ⇒ finite(A×B) ∧ card(A×B)=card(A)∗card(B)",
        "finite(A×B) ∧ A≠∅ ∧ B≠∅ ⇒ finite(A) ∧ finite(B)",
    )
    POWER_SET = ("finite(ℙ(A)) ⇔ finite(A)", "finite(A) ⇒ card(ℙ(A))=2^card(A)")
    RELATION = (
        "finite(r) ⇔ finite(dom(r)) ∧ finite(ran(r))",
        "finite(r) ⇒ card(dom(r))≤card(r) ∧ card(ran(r))≤card(r)",
        "r∈S⇸T ∧ finite(dom(r)) ⇒ finite(r) ∧ card(r)=card(dom(r))",
        "r∼∈T⇸S ∧ finite(ran(r)) ⇒ finite(r) ∧ card(r)=card(ran(r))",
    )
    CONVERSE = ("finite(r∼) ⇔ finite(r)", "finite(r) ⇒ card(r∼)=card(r)")
    IMAGE = (
        "r∈S⇸T ∧ finite(A) ⇒ finite(r[A]) ∧ card(r[A])≤card(A)",
        "r∼∈T⇸S ∧ A⊆dom(r) ∧ finite(r[A]) ⇒ finite(A) ∧ card(A)≤card(r[A])",
    )
    UNION_ALL = ("finite(union(F)) ⇔ finite(F) ∧ (∀x·x∈F ⇒ finite(x))",)
    INTER_ALL = ("(∃x·x∈F ∧ finite(x)) ⇒ finite(inter(F))",)
    MATCHING = (
        "finite(A) ∧ finite(B) ⇒ (A↣B≠∅ ⇔ card(A)≤card(B))",
        "finite(A) ∧ finite(B) ⇒ (A⤖B≠∅ ⇔ card(A)=card(B))",
        "finite(A) ∧ finite(B) ⇒ (A⤀B≠∅ ⇔ card(A)≥card(B))",
        "finite(A) ∧ finite(B) ∧ B≠∅ ⇒ (A↠B≠∅ ⇔ card(A)≥card(B))",
    )
    INTEGERS = (
        f"finite(A) ⇔ {_has_least('A')} ∧ {_has_greatest('A')}",
        "finite(A) ∧ A≠∅ ⇒ card(A)≤max(A)−min(A)+1",
    )
    BOUND = (
        f"(∀x·x∈A ⇒ b≤x) ⇒ {_has_least('A')}",
        f"(∀x·x∈A ⇒ b≥x) ⇒ {_has_greatest('A')}",
    )
    ANY_BOUND = (
        f"∀b·(∀x·x∈A ⇒ b≤x) ⇒ {_has_least('A')}",
        f"∀b·(∀x·x∈A ⇒ b≥x) ⇒ {_has_greatest('A')}",
    )
    BOUNDED_UNION = (
        f"A⊆B∪C ∧ {_has_least('B')} ∧ {_has_least('C')} ⇒ {_has_least('A')}",
        f"A⊆B∪C ∧ {_has_greatest('B')} ∧ {_has_greatest('C')} ⇒ {_has_greatest('A')}",
    )
    QUOTIENT = (
        "a≥0 ∧ b>0 ⇒ 0≤a÷b ∧ a÷b≤a ∧ 0≤a mod b ∧ a mod b<b ∧ a=b∗(a÷b)+a mod b",
        "a≥0 ∧ a<b ⇒ a÷b=0 ∧ a mod b=a",
        "b>0 ∧ b≤a ∧ a<2∗b ⇒ a÷b=1 ∧ a mod b=a−b",
        "a>0 ∧ b>1 ⇒ 2∗(a÷b)≤a",
    )
    QUOTIENTS = (
        "0≤a ∧ a≤m ∧ 0<n ∧ n≤b ⇒ a÷b≤m÷n",
        "a≥0 ∧ b>0 ∧ n=b ∧ m=a+b ⇒ m÷n=a÷b+1 ∧ m mod n=a mod b",
        "a≥0 ∧ b>0 ∧ n=b ∧ m=a+1 ∧ a mod b+1<b ⇒ m÷n=a÷b ∧ m mod n=a mod b+1",
        "a≥0 ∧ b>0 ∧ n=b ∧ m=a+1 ∧ a mod b+1=b ⇒ m÷n=a÷b+1 ∧ m mod n=0",
    )
    POWER = (
        "a≥0 ∧ n≥0 ⇒ a^n≥0 ∧ (n=0 ∨ a=1 ⇒ a^n=1) ∧ (n=1 ⇒ a^n=a)",
        "a≥0 ∧ n≥0 ⇒ (a^n=0 ⇔ a=0 ∧ n>0) ∧ (a>1 ⇒ a^n>n)",
        "a≥0 ∧ n>0 ⇒ a^n=a∗a^(n−1) ∧ a^n≥a",
    )
    POWERS = (
        "a≥0 ∧ b=a ∧ n≥0 ∧ m=n+1 ⇒ b^m=a∗a^n",
        "a>0 ∧ b≥a ∧ n≥0 ∧ m≥n ⇒ a^n≤b^m",
        "a>1 ∧ b≥a ∧ n≥0 ∧ m>n ⇒ 2∗a^n≤b^m",
        "a≥0 ∧ b=a∗a ∧ m≥0 ∧ n=2∗m ⇒ a^n=b^m",
        "a≥0 ∧ b=a∗a ∧ m≥0 ∧ n=2∗m+1 ⇒ a^n=a∗b^m",
    )

    # Those below are stated only by the methods for hard goals.
    SUM_MODULO = (
        "a≥0 ∧ m≥0 ∧ b>0 ∧ a mod b+m mod b<b ⇒ (a+m) mod b=a mod b+m mod b ∧ (a+m)÷b=a÷b+m÷b",
        "a≥0 ∧ m≥0 ∧ b>0 ∧ a mod b+m mod b≥b ⇒ (a+m) mod b=a mod b+m mod b−b ∧ (a+m)÷b=a÷b+m÷b+1",
        "a≥0 ∧ m≥0 ∧ b>0 ⇒ (a mod b) mod b=a mod b ∧ (m mod b) mod b=m mod b ∧ b mod b=0",
    )
    PRODUCT_MODULO = (
        "a≥0 ∧ m≥0 ∧ b>0 ⇒ a∗m≥0 ∧ (a∗m) mod b=((a mod b)∗(m mod b)) mod b",
        "a≥0 ∧ m≥0 ∧ b>0 ∧ (a mod b=0 ∨ m mod b=0) ⇒ (a∗m) mod b=0",
        "a≥0 ∧ b>0 ∧ m=b ⇒ (a∗m) mod b=0 ∧ (a∗m)÷b=a",
        "m≥0 ∧ b>0 ∧ a=b ⇒ (a∗m) mod b=0 ∧ (a∗m)÷b=m",
    )
    ANY_MODULO = ("∀k·k∈0‥b−1 ⇒ k mod b=k", "∀k·k∈b‥2∗b−1 ⇒ k mod b=k−b")
    POWER_OF_SUM = ("a≥0 ∧ n≥0 ∧ m≥0 ⇒ a^(n+m)=a^n∗a^m",)
    POWER_OF_POWER = ("a≥0 ∧ n≥0 ∧ m≥0 ⇒ a^(n∗m)=(a^n)^m ∧ a^(n∗m)=(a^m)^n",)
    POWER_OF_PRODUCT = ("a≥0 ∧ b≥0 ∧ n≥0 ⇒ (a∗b)^n=a^n∗b^n",)
    FUNCTIONS = (
        "finite(A) ∧ finite(B) ⇒ finite(A→B) ∧ card(A→B)=card(B)^card(A)",
        "finite(A) ∧ finite(B) ⇒ finite(A⇸B) ∧ card(A⇸B)=(card(B)+1)^card(A)",
        "finite(A) ∧ finite(B) ⇒ finite(A↔B) ∧ card(A↔B)=2^(card(A)∗card(B))",
    )
    FINITE_IMAGE = ("finite(A) ∧ (∀x·x∈A ⇒ finite(r[{x}])) ⇒ finite(r[A])",)
    MAPPING = (
        "r∈A↠B ∧ finite(A) ⇒ finite(B) ∧ card(B)≤card(A)",
        "r∈A↣B ∧ finite(B) ⇒ finite(A) ∧ card(A)≤card(B)",
    )
    PIGEONHOLE = (
        "r∈A↣B ∧ finite(A) ∧ finite(B) ⇒ card(A)≤card(B) ∧ (card(A)=card(B) ⇒ r∈A⤖B)",
        "r∈A↠B ∧ finite(A) ∧ finite(B) ⇒ card(A)≥card(B) ∧ (card(A)=card(B) ⇒ r∈A⤖B)",
    )
    DISTINCT = (
        "finite(A) ∧ card(A)≥2 ⇒ (∃x,y·{x,y}⊆A ∧ x≠y)",
        "finite(A) ∧ card(A)≥3 ⇒ (∃x,y,z·{x,y,z}⊆A ∧ x≠y ∧ z∉{x,y})",
        "finite(A) ∧ card(A)≥4 ⇒ (∃x,y,z,w·{x,y,z,w}⊆A ∧ x≠y ∧ z∉{x,y} ∧ w∉{x,y,z})",
    )
    SUBSET_OF_SIZE = ("finite(A) ∧ n∈0‥card(A) ⇒ (∃s·s⊆A ∧ finite(s) ∧ card(s)=n)",)
    ENUMERATION = ("finite(A) ⇒ (∃f·f∈1‥card(A)⤖A)",)
    ARG_MIN = (
        "A≠∅ ∧ r∈dom(r)→ℤ ∧ A⊆dom(r) ∧ (finite(A) ∨ (∀x·x∈A ⇒ r(x)≥0))"
        " ⇒ (∃x·x∈A ∧ (∀y·y∈A ⇒ r(x)≤r(y)))",
    )
    ARG_MAX = (
        "A≠∅ ∧ r∈dom(r)→ℤ ∧ A⊆dom(r) ∧ (finite(A) ∨ (∀x·x∈A ⇒ r(x)≤0))"
        " ⇒ (∃x·x∈A ∧ (∀y·y∈A ⇒ r(x)≥r(y)))",
    )

    def of(self, **values: Formula) -> Lemma:
        types = tuple((name, type_of(value)) for name, value in values.items())
        return Lemma(_typed(self, types), tuple(values.items()))


class Lemma(NamedTuple):
    predicate: Formula
    arguments: Arguments = ()


@lru_cache(maxsize=2000)
def _typed(law: Law, types: tuple[tuple[str, Type], ...]) -> Formula:
    return typed_predicate(" ∧ ".join(f"({part})" for part in law.value), dict(types))
