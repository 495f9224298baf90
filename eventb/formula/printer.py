"""Trees to text that parses back to the same tree."""

from eventb.formula.binding import free_names
from eventb.formula.extensions import is_generic
from eventb.formula.grouping import fits_left_of, fits_right_of
from eventb.formula.language import CORE
from eventb.formula.lexer import to_ascii
from eventb.formula.nodes import Apply, Assignment, Becomes, Binder, Form, Formula, Name, Number
from eventb.formula.operators import ASSOCIATIVE, COMPARISONS, Level, Op
from eventb.formula.patterns import maplet_leaves

_TIGHT = COMPARISONS | (ASSOCIATIVE - {Op.AND, Op.OR})
"""Operators that Rodin prints with no space around them."""


def to_text(
    formula: Formula | Assignment, *, ascii: bool = False, typed: bool = False, spaced: bool = False
) -> str:
    """The formula as text. `typed` adds what inference could miss; `spaced` spaces all signs."""
    printer = _Printer(typed, spaced or ascii)
    text = printer.assignment(formula) if isinstance(formula, Assignment) else printer.text(formula)
    return to_ascii(text, CORE.declaring(printer.names)) if ascii else text


def _grouping_op(formula: Formula) -> Op | None:
    if isinstance(formula, Number):
        return Op.NEG if formula.value < 0 else None
    if isinstance(formula, Binder) and _is_lambda(formula):
        return Op.UNION_OF  # λ groups as ⋃ does
    return None if isinstance(formula, Name) else formula.op


def _is_lambda(binder: Binder) -> bool:
    pair = binder.expression
    return (
        binder.form is Form.LAMBDA
        and isinstance(pair, Apply)
        and pair.op is Op.MAPLET
        and [leaf.name if isinstance(leaf, Name) else None for leaf in maplet_leaves(pair.args[0])]
        == [name.name for name in binder.names]
    )


class _Printer:
    def __init__(self, typed: bool, spaced: bool) -> None:
        self._typed = typed
        self._spaced = spaced
        self.names: set[str] = set()

    def assignment(self, assignment: Assignment) -> str:
        targets = ", ".join(map(self.text, assignment.targets))
        match assignment:
            case Assignment(
                Becomes.EQUAL,
                (target,),
                (Apply(Op.OVERRIDE, (function, Apply(Op.SET, (Apply(Op.MAPLET, (at, value)),)))),),
            ) if function == target:
                return f"{targets}({self.text(at)}) ≔ {self.text(value)}"
        return f"{targets} {assignment.kind.value} {', '.join(map(self.text, assignment.values))}"

    def text(self, formula: Formula) -> str:
        if isinstance(formula, Name):
            self.names.add(formula.name)
            return formula.name
        if isinstance(formula, Number):
            return str(formula.value).replace("-", "−")
        return self._binder(formula) if isinstance(formula, Binder) else self._apply(formula)

    def _apply(self, node: Apply) -> str:
        op, args = node.op, node.args
        comma = ", " if self._spaced else ","
        if op is Op.SET:
            return "{" + comma.join([self.text(arg) for arg in args]) + "}"
        if op.level is Level.ATOM:
            typed = self._typed and is_generic(op) and node.type
            return f"({op.symbol} ⦂ {node.type})" if typed else op.symbol
        if op.level is Level.KEYWORD:
            text = f"{op.symbol}({comma.join([self.text(arg) for arg in args])})"
            return f"({text} ⦂ {node.type})" if self._typed and is_generic(op) else text
        if op is Op.NOT:
            bare = isinstance(args[0], Apply) and args[0].op not in COMPARISONS
            return "¬" + (self._right(args[0], op) if bare else f"({self.text(args[0])})")
        if op is Op.NEG:
            literal = isinstance(args[0], Number)  # −1 would be read as one literal
            return "−" + (f"({self.text(args[0])})" if literal else self._right(args[0], op))
        first = self._left(args[0], op)
        if op is Op.CONVERSE:
            return first + op.symbol
        if op.level is Level.POSTFIX:
            return first + op.symbol[1:].replace("…", self.text(args[1]))
        sign = op.symbol if op in _TIGHT and not self._spaced else f" {op.symbol} "
        return sign.join([first, *[self._right(arg, op) for arg in args[1:]]])

    def _left(self, operand: Formula, outer: Op) -> str:
        inner = _grouping_op(operand)
        bare = inner is None or (
            fits_left_of(inner, outer)
            and inner.level is not Level.SET_BINDER
            and not (inner is outer and outer in ASSOCIATIVE)
        )
        return self.text(operand) if bare else f"({self.text(operand)})"

    def _right(self, operand: Formula, outer: Op) -> str:
        inner = _grouping_op(operand)
        bare = inner is None or (
            fits_right_of(inner, outer) and inner.level is not Level.SET_BINDER
        )
        return self.text(operand) if bare else f"({self.text(operand)})"

    def _binder(self, binder: Binder) -> str:
        names = ",".join(map(self._declaration, binder.names))
        predicate = self.text(binder.predicate)
        expression = binder.expression
        if expression is None:
            return f"{binder.op.symbol}{names}·{predicate}"
        if _is_lambda(binder):
            assert isinstance(expression, Apply)
            pattern, value = expression.args
            return f"λ{self._pattern(pattern)}·{predicate} ∣ {self.text(value)}"
        body = f"{names}·{predicate} ∣ {self.text(expression)}"
        if binder.op is not Op.COMPREHENSION:
            return binder.op.symbol + body
        implicit = binder.form is Form.IMPLICIT and not self._typed
        if implicit and tuple(free_names(expression).values()) == binder.names:
            body = f"{self.text(expression)} ∣ {predicate}"
        return "{" + body + "}"

    def _pattern(self, pattern: Formula) -> str:
        if isinstance(pattern, Name):
            return self._declaration(pattern)
        assert isinstance(pattern, Apply)
        left, right = map(self._pattern, pattern.args)
        return f"{left} ↦ {right}" if isinstance(pattern.args[1], Name) else f"{left} ↦ ({right})"

    def _declaration(self, name: Name) -> str:
        return f"{self.text(name)}⦂{name.type}" if self._typed and name.type else self.text(name)
