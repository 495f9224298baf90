"""The one table of operators. It gives their syntax, and what several passes know of them."""

from __future__ import annotations

from enum import Enum, IntEnum, auto
from typing import NamedTuple


class Level(IntEnum):
    """How tightly an operator binds, loosest first."""

    QUANTIFIED = auto()
    IMPLICATION = auto()
    JUNCTION = auto()
    NEGATION = auto()
    COMPARISON = auto()
    SET_BINDER = auto()
    PAIR = auto()
    ARROW = auto()
    SET = auto()
    INTERVAL = auto()
    SUM = auto()
    PRODUCT = auto()
    POWER = auto()
    POSTFIX = auto()
    KEYWORD = auto()  # keyword(arguments)
    ATOM = auto()


class Op(Enum):
    """An operator: its symbol, its level, then its ASCII spellings, the usual one first."""

    TOP = "⊤", Level.ATOM, "true"
    BOTTOM = "⊥", Level.ATOM, "false"
    NOT = "¬", Level.NEGATION, "not"
    AND = "∧", Level.JUNCTION, "&"
    OR = "∨", Level.JUNCTION, "or"
    IMPLIES = "⇒", Level.IMPLICATION, "=>"
    IFF = "⇔", Level.IMPLICATION, "<=>"
    FORALL = "∀", Level.QUANTIFIED, "!"
    EXISTS = "∃", Level.QUANTIFIED, "#"
    EQ = "=", Level.COMPARISON
    NE = "≠", Level.COMPARISON, "/="
    LT = "<", Level.COMPARISON
    LE = "≤", Level.COMPARISON, "<="
    GT = ">", Level.COMPARISON
    GE = "≥", Level.COMPARISON, ">="
    IN = "∈", Level.COMPARISON, ":"
    NOT_IN = "∉", Level.COMPARISON, "/:"
    SUBSET = "⊂", Level.COMPARISON, "<<:"
    NOT_SUBSET = "⊄", Level.COMPARISON, "/<<:"
    SUBSET_EQ = "⊆", Level.COMPARISON, "<:"
    NOT_SUBSET_EQ = "⊈", Level.COMPARISON, "/<:"
    FINITE = "finite", Level.KEYWORD
    PARTITION = "partition", Level.KEYWORD

    INTEGER = "ℤ", Level.ATOM, "INT"
    NATURAL = "ℕ", Level.ATOM, "NAT"
    NATURAL1 = "ℕ1", Level.ATOM, "NAT1"
    BOOL = "BOOL", Level.ATOM
    TRUE = "TRUE", Level.ATOM
    FALSE = "FALSE", Level.ATOM
    EMPTY = "∅", Level.ATOM, "{}"
    PRED = "pred", Level.ATOM
    SUCC = "succ", Level.ATOM
    ID = "id", Level.ATOM
    PRJ1 = "prj1", Level.ATOM
    PRJ2 = "prj2", Level.ATOM

    BOOL_OF = "bool", Level.KEYWORD
    CARD = "card", Level.KEYWORD
    POW = "ℙ", Level.KEYWORD, "POW"
    POW1 = "ℙ1", Level.KEYWORD, "POW1"
    UNION_ALL = "union", Level.KEYWORD
    INTER_ALL = "inter", Level.KEYWORD
    DOM = "dom", Level.KEYWORD
    RAN = "ran", Level.KEYWORD
    MIN = "min", Level.KEYWORD
    MAX = "max", Level.KEYWORD

    MAPLET = "↦", Level.PAIR, "|->", ",,"
    RELATIONS = "↔", Level.ARROW, "<->"
    TOTAL_RELATIONS = "\ue100", Level.ARROW, "<<->"
    SURJECTIVE_RELATIONS = "\ue101", Level.ARROW, "<->>"
    TOTAL_SURJECTIVE_RELATIONS = "\ue102", Level.ARROW, "<<->>"
    PARTIAL_FUNCTIONS = "⇸", Level.ARROW, "+->"
    TOTAL_FUNCTIONS = "→", Level.ARROW, "-->"
    PARTIAL_INJECTIONS = "⤔", Level.ARROW, ">+>"
    TOTAL_INJECTIONS = "↣", Level.ARROW, ">->"
    PARTIAL_SURJECTIONS = "⤀", Level.ARROW, "+->>", "+>>"
    TOTAL_SURJECTIONS = "↠", Level.ARROW, "-->>", "->>"
    BIJECTIONS = "⤖", Level.ARROW, ">->>"

    UNION = "∪", Level.SET, "\\/"
    INTER = "∩", Level.SET, "/\\"
    SET_MINUS = "∖", Level.SET, "\\"
    CARTESIAN = "×", Level.SET, "**"
    DIRECT_PRODUCT = "⊗", Level.SET, "><"
    PARALLEL_PRODUCT = "∥", Level.SET, "||"
    BACKWARD = "∘", Level.SET, "circ"
    FORWARD = ";", Level.SET
    OVERRIDE = "\ue103", Level.SET, "<+"
    DOM_RESTRICT = "◁", Level.SET, "<|"
    DOM_SUBTRACT = "⩤", Level.SET, "<<|"
    RAN_RESTRICT = "▷", Level.SET, "|>"
    RAN_SUBTRACT = "⩥", Level.SET, "|>>"

    UPTO = "‥", Level.INTERVAL, ".."
    PLUS = "+", Level.SUM
    MINUS = "−", Level.SUM, "-"
    TIMES = "∗", Level.PRODUCT, "*"
    DIV = "÷", Level.PRODUCT, "/"
    MOD = "mod", Level.PRODUCT
    EXP = "^", Level.POWER
    CONVERSE = "∼", Level.POSTFIX, "~"

    UNION_OF = "⋃", Level.SET_BINDER, "UNION"
    INTER_OF = "⋂", Level.SET_BINDER, "INTER"

    # These have no token of their own: the symbol only shows the shape.
    NEG = "−…", Level.SUM
    CALL = "…(…)", Level.POSTFIX
    IMAGE = "…[…]", Level.POSTFIX
    SET = "{…}", Level.ATOM
    COMPREHENSION = "{…∣…}", Level.ATOM

    def __init__(self, symbol: str, level: Level, *spellings: str) -> None:
        self.symbol = symbol
        self.level = level
        self.spellings = spellings
        self.is_predicate = level <= Level.COMPARISON or symbol in ("⊤", "⊥", "finite", "partition")

    # Members are singletons, and Enum's own hash is a slow Python call.
    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"Op.{self.name}"


ASSOCIATIVE = frozenset(
    {Op.AND, Op.OR, Op.UNION, Op.INTER, Op.BACKWARD, Op.FORWARD, Op.OVERRIDE, Op.PLUS, Op.TIMES}
)
"""Operators whose node takes two or more arguments."""


class ArrowKind(NamedTuple):
    """What an arrow demands of a relation."""

    functional: bool = False
    injective: bool = False
    total: bool = False
    surjective: bool = False


ARROWS = {
    Op.RELATIONS: ArrowKind(),
    Op.TOTAL_RELATIONS: ArrowKind(total=True),
    Op.SURJECTIVE_RELATIONS: ArrowKind(surjective=True),
    Op.TOTAL_SURJECTIVE_RELATIONS: ArrowKind(total=True, surjective=True),
    Op.PARTIAL_FUNCTIONS: ArrowKind(functional=True),
    Op.TOTAL_FUNCTIONS: ArrowKind(functional=True, total=True),
    Op.PARTIAL_INJECTIONS: ArrowKind(functional=True, injective=True),
    Op.TOTAL_INJECTIONS: ArrowKind(functional=True, injective=True, total=True),
    Op.PARTIAL_SURJECTIONS: ArrowKind(functional=True, surjective=True),
    Op.TOTAL_SURJECTIONS: ArrowKind(functional=True, total=True, surjective=True),
    Op.BIJECTIONS: ArrowKind(functional=True, injective=True, total=True, surjective=True),
}
COMPARISONS = frozenset(op for op in Op if op.level is Level.COMPARISON)
PREDICATES = frozenset(op for op in Op if op.is_predicate)
GENERIC_ATOMS = frozenset({Op.EMPTY, Op.ID, Op.PRJ1, Op.PRJ2})
"""Atoms whose type comes from their surroundings, or from `⦂`."""

MIRRORED = {Op.LT: Op.GT, Op.GT: Op.LT, Op.LE: Op.GE, Op.GE: Op.LE, Op.EQ: Op.EQ, Op.NE: Op.NE}
"""The operator that says the same with the operands swapped."""
NEGATED = {
    Op.EQ: Op.NE,
    Op.LT: Op.GE,
    Op.LE: Op.GT,
    Op.IN: Op.NOT_IN,
    Op.SUBSET: Op.NOT_SUBSET,
    Op.SUBSET_EQ: Op.NOT_SUBSET_EQ,
    Op.TOP: Op.BOTTOM,
}
"""The operator that says the opposite of the same operands."""
NEGATED |= {b: a for a, b in NEGATED.items()}
