"""The operators that the encoding defines in terms of others. `a` and `b` are the operands."""

from __future__ import annotations

from functools import lru_cache

from eventb.formula import canonical, parse_expression, parse_predicate, substitute, typecheck
from eventb.formula.nodes import Formula, Name
from eventb.formula.operators import Op
from eventb.formula.types import Type

OPERANDS = ("#a", "#b")
"""What `a` and `b` become: no carrier set can have these names."""

MEANINGS = {
    Op.DOM: "{x,y·x↦y∈a∣x}",
    Op.RAN: "{x,y·x↦y∈a∣y}",
    Op.CONVERSE: "{x,y·x↦y∈a∣y↦x}",
    Op.IMAGE: "{x,y·x∈b∧x↦y∈a∣y}",
    Op.FORWARD: "{x,y,z·x↦y∈a∧y↦z∈b∣x↦z}",
    Op.BACKWARD: "b;a",
    Op.OVERRIDE: "(dom(b)⩤a)∪b",
    Op.DIRECT_PRODUCT: "{x,y,z·x↦y∈a∧x↦z∈b∣x↦(y↦z)}",
    Op.PARALLEL_PRODUCT: "{x,y,u,v·x↦u∈a∧y↦v∈b∣(x↦y)↦(u↦v)}",
    Op.UNION_ALL: "{s,x·s∈a∧x∈s∣x}",
    Op.INTER_ALL: "{x·x∈union(a)∧(∀s·s∈a⇒x∈s)∣x}",
    Op.POW1: "ℙ(a)∖{∅}",
    Op.ID: "{x·⊤∣x↦x}",
    Op.PRJ1: "{x,y·⊤∣(x↦y)↦x}",
    Op.PRJ2: "{x,y·⊤∣(x↦y)↦y}",
    Op.SUCC: "{x,y·y=x+1∧x=y−1∣x↦y}",
    Op.PRED: "{x,y·y=x−1∧x=y+1∣x↦y}",
}
FUNCTIONAL = "∀x,y,z·x↦y∈a∧x↦z∈a⇒y=z"


@lru_cache(maxsize=2048)
def meaning(text: str, result: Type | None, *operands: Type) -> Formula:
    """One of the texts above, typed. The result of a predicate is None."""
    untyped = parse_predicate(text) if result is None else parse_expression(text)
    renamed = substitute(untyped, {"a": Name(OPERANDS[0]), "b": Name(OPERANDS[1])})
    typed = typecheck(renamed, dict(zip(OPERANDS, operands, strict=False)), result)[0]
    return canonical(typed)  # A bound `s` could pass for a carrier set of that name.
