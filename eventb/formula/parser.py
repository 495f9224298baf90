"""Tokens to untyped trees, with Rodin's grouping rules."""

from typing import NoReturn

from eventb.formula.binding import free_names, fresh_name
from eventb.formula.errors import FormulaError
from eventb.formula.extensions import COND, Extension, Sort, extension
from eventb.formula.grouping import fits_left_of, fits_right_of
from eventb.formula.language import CORE, Language
from eventb.formula.lexer import END, NAME, NUMBER, Token, displayable, tokenize
from eventb.formula.nodes import (
    Apply,
    Assignment,
    Becomes,
    Binder,
    Form,
    Formula,
    Name,
    Number,
    Span,
    children,
    is_predicate,
)
from eventb.formula.operators import ASSOCIATIVE, GENERIC_ATOMS, Level, Op
from eventb.formula.types import (
    BOOL,
    INT,
    GivenType,
    PowerType,
    ProductType,
    TheoryType,
    Type,
    relation_type,
)

MAX_DEPTH = 150
"""Every pass over a formula recurses, so deeper formulas are refused here, with a message."""
MAX_DIGITS = 1000

_LEGACY_FUNCTIONS = (Op.ID, Op.PRJ1, Op.PRJ2)

_Parsed = tuple[Formula, Op | None]
"""A formula, with its top operator unless brackets close it off."""


def parse_predicate(text: str, language: Language = CORE) -> Formula:
    parser = _Parser(text, language)
    return parser.finish(parser.predicate())


def parse_expression(text: str, language: Language = CORE) -> Formula:
    parser = _Parser(text, language)
    return parser.finish(parser.expression(Level.QUANTIFIED))


def parse_assignment(text: str, language: Language = CORE) -> Assignment:
    parser = _Parser(text, language)
    assignment = parser.assignment()
    for value in assignment.values:
        parser.finish(value)
    return assignment


def parse_type(text: str, language: Language = CORE) -> Type:
    return _as_type(parse_expression(text, language))


def _as_type(formula: Formula) -> Type:
    match formula:
        case Name(name):
            return GivenType(name)
        case Apply(Op.INTEGER):
            return INT
        case Apply(Op.BOOL):
            return BOOL
        case Apply(Op.POW, (element,)):
            return PowerType(_as_type(element))
        case Apply(Op.CARTESIAN, (left, right)):
            return ProductType(_as_type(left), _as_type(right))
        case Apply(Op.RELATIONS, (left, right)):
            return relation_type(_as_type(left), _as_type(right))
        case Apply(op, args) if (former := extension(op)) and former.sort is Sort.TYPE:
            return TheoryType(op, tuple(map(_as_type, args)))
    raise FormulaError("this expression is not a type", formula.span)


class _Parser:
    def __init__(self, text: str, language: Language) -> None:
        self._tokens = tokenize(text, language)
        if language.legacy:
            self._tokens = [
                Token(NAME, t.text.replace("partition", "partition1"), t.start, t.end)
                if t.text in ("partition", "partition'")
                else t
                for t in self._tokens
            ]
        self._legacy, self._tables = language.legacy, language.tables
        self._index = 0
        self._token = self._tokens[0]
        self._depth = 0

    def finish(self, formula: Formula) -> Formula:
        if self._token.kind != END:
            self._expected("an operator or the end of the formula")
        # A chain such as a−b−c−… grows deep with no recursion in the parser.
        if len(self._tokens) > MAX_DEPTH:
            layer = [formula]
            for _ in range(MAX_DEPTH):
                layer = [child for node in layer for child in children(node)]
            if layer:
                self._too_deep()
        return formula

    def predicate(self) -> Formula:
        return self._sorted(self._formula(Level.QUANTIFIED)[0], predicate=True)

    def expression(self, level: int = Level.SET_BINDER) -> Formula:
        return self._sorted(self._formula(level)[0], predicate=False)

    def assignment(self) -> Assignment:
        targets = [self._name()]
        if self._accept("("):
            return self._point_assignment(targets[0])
        while self._accept(","):
            targets.append(self._name())
        sign = self._token
        if self._accept(":∣"):
            return Assignment(Becomes.SUCH_THAT, tuple(targets), (self.predicate(),))
        if self._accept(":∈"):
            if len(targets) > 1:
                raise FormulaError("':∈' assigns one variable only", (sign.start, sign.end))
            return Assignment(Becomes.MEMBER, tuple(targets), (self.expression(),))
        if not self._accept("≔"):
            self._expected("'≔', ':∈' or ':∣'")
        values = self._expressions()
        if len(values) != len(targets):
            message = f"{len(targets)} variable(s) are assigned {len(values)} value(s)"
            raise FormulaError(message, (sign.start, sign.end))
        return Assignment(Becomes.EQUAL, tuple(targets), values)

    def _point_assignment(self, function: Name) -> Assignment:
        point = self.expression()
        self._expect(")")
        self._expect("≔")
        value = self.expression()
        span = self._since(0)
        update = Apply(Op.SET, (Apply(Op.MAPLET, (point, value), None, span),), None, span)
        overridden = Apply(Op.OVERRIDE, (function, update), None, span)
        return Assignment(Becomes.EQUAL, (function,), (overridden,))

    def _formula(self, level: int) -> _Parsed:
        """Read on for as long as the operators bind at least as tightly as `level`."""
        self._depth += 1
        if self._depth > MAX_DEPTH:
            self._too_deep()
        start = self._token.start
        left, top = self._operand()
        while (op := self._tables.infix.get(self._token.kind)) is not None and op.level >= level:
            old_arrow_chain = self._legacy and op.level is Level.ARROW
            if top is not None and not fits_left_of(top, op) and not old_arrow_chain:
                self._needs_parentheses(top, op, self._token)
            self._sorted(left, predicate=op.level < Level.COMPARISON)
            args = [left, *self._rest(op)]
            while op in ASSOCIATIVE and self._token.kind == op.symbol:
                args += self._rest(op)
            left, top = Apply(op, tuple(args), None, self._since(start)), op
        self._depth -= 1
        return left, top

    def _rest(self, op: Op) -> tuple[Formula, ...]:
        """The operator under the cursor, and the operand that follows it."""
        self._advance()
        if op is Op.CONVERSE:
            return ()
        if op.level is Level.POSTFIX:
            inside = self.expression()
            if op is Op.CALL and self._token.kind == ",":
                self._expected("')': a pair is written x ↦ y")
            self._expect(")" if op is Op.CALL else "]")
            return (inside,)
        return (self._right_operand(op),)

    def _right_operand(self, op: Op) -> Formula:
        first = self._token
        operand, top = self._formula(op.level + 1)
        # Rodin asks no questions of an operand that ends at a closing bracket: `(a∗−b)`.
        enclosed = self._token.kind in (")", "]", "}")
        if top is not None and not enclosed and not fits_right_of(top, op):
            self._needs_parentheses(op, top, first)
        return self._sorted(operand, predicate=op.level < Level.COMPARISON)

    def _operand(self) -> _Parsed:
        token = self._token
        kind = token.kind
        if kind == NAME:
            return self._name(), None
        if kind == NUMBER:
            if len(token.text) > MAX_DIGITS:
                message = f"a number may have {MAX_DIGITS} digits at most"
                raise FormulaError(message, (token.start, token.end))
            self._advance()
            return Number(int(token.text), (token.start, token.end)), None
        if self._accept("("):
            inside = self._formula(Level.QUANTIFIED)[0]
            self._expect(")")
            return inside, None
        if self._accept("{"):
            return self._braces(token.start), None
        if self._accept("λ"):
            return self._lambda(token.start), Op.UNION_OF  # λ groups as ⋃ does
        if self._accept("−"):
            return self._negative(token)
        op = self._tables.prefix.get(kind)
        if op is None:
            self._expected("a name, a number or the start of a formula")
        self._advance()
        if defined := extension(op):
            return self._defined(defined, token.start), None
        if op.level is Level.ATOM:
            return self._atom(op, token.start), None
        if op.level is Level.KEYWORD:
            return self._keyword(op, token.start), None
        if op is Op.NOT:
            return Apply(op, (self._right_operand(op),), None, self._since(token.start)), op
        if op.level is Level.SET_BINDER:
            return self._set_binder(op, token.start), op
        names = self._bound_names()
        return Binder(op, names, self.predicate(), span=self._since(token.start)), op

    def _defined(self, defined: Extension, start: int) -> Formula:
        args: tuple[Formula, ...] = ()
        if wanted := len(defined.parameters):
            if not self._accept("("):
                self._expected(f"'(' after the theory's operator '{defined.symbol}'")
            if defined is COND:
                args = (self.predicate(),)
                self._expect(",")
            given = self._expressions()
            self._expect(")")
            if len(given) != wanted:
                counts = f"{len(args) + wanted} argument(s), not {len(args) + len(given)}"
                raise FormulaError(f"'{defined.symbol}' takes {counts}", self._since(start))
            args += given
        type_ = self._annotation() if defined.result else None
        return Apply(defined.op, args, type_, self._since(start))

    def _negative(self, minus: Token) -> _Parsed:
        first = self._token
        operand, top = self._formula(Level.PRODUCT)
        if isinstance(operand, Number) and operand.span and operand.span[0] == minus.end:
            return Number(-operand.value, self._since(minus.start)), None
        if top is not None and not fits_right_of(top, Op.NEG):
            self._needs_parentheses(Op.NEG, top, first)
        self._sorted(operand, predicate=False)
        return Apply(Op.NEG, (operand,), None, self._since(minus.start)), Op.NEG

    def _atom(self, op: Op, start: int) -> Formula:
        if self._legacy and op in _LEGACY_FUNCTIONS:
            self._expect("(")
            domain = self.expression()
            self._expect(")")
            return Apply(Op.DOM_RESTRICT, (domain, Apply(op)), None, self._since(start))
        type_ = self._annotation() if op in GENERIC_ATOMS else None
        if type_ is not None and not isinstance(type_, PowerType):
            raise FormulaError(f"'{op.symbol}' can't have the type {type_}", self._since(start))
        return Apply(op, (), type_, self._since(start))

    def _keyword(self, op: Op, start: int) -> Formula:
        if self._token.kind != "(":
            self._expected(f"'(' after the reserved word '{op.symbol}'")
        self._advance()
        if op is Op.PARTITION:
            args = self._expressions()
        else:
            args = (self.predicate() if op is Op.BOOL_OF else self.expression(),)
        self._expect(")")
        return Apply(op, args, None, self._since(start))

    def _braces(self, start: int) -> Formula:
        if self._accept("}"):
            return self._atom(Op.EMPTY, start)
        if self._at_bound_names():
            result = self._set_binder(Op.COMPREHENSION, start)
        else:
            members = self._expressions()
            if len(members) == 1 and self._token.kind == "∣":
                result = self._implicit_binder(Op.COMPREHENSION, members[0], start)
            else:
                result = Apply(Op.SET, members, None, (start, self._token.end))
        self._expect("}")
        return result

    def _set_binder(self, op: Op, start: int) -> Formula:
        if not self._at_bound_names():
            return self._implicit_binder(op, self.expression(), start)
        names = self._bound_names()
        predicate = self.predicate()
        self._expect("∣")
        return Binder(op, names, predicate, self.expression(), span=self._since(start))

    def _implicit_binder(self, op: Op, expression: Formula, start: int) -> Formula:
        """Every name in the expression is bound, even one that an outer binder declares."""
        self._expect("∣")
        names = tuple(free_names(expression).values())
        if not names:
            raise FormulaError("the expression before '∣' has no name to bind", expression.span)
        predicate = self.predicate()
        return Binder(op, names, predicate, expression, None, Form.IMPLICIT, self._since(start))

    def _lambda(self, start: int) -> Formula:
        names: dict[str, Name] = {}
        pattern = self._pattern(names)
        self._expect("·")
        predicate = self.predicate()
        self._expect("∣")
        value = self.expression()
        span = self._since(start)
        pair = Apply(Op.MAPLET, (pattern, value), None, span)
        bound = tuple(names.values())
        return Binder(Op.COMPREHENSION, bound, predicate, pair, None, Form.LAMBDA, span)

    def _pattern(self, names: dict[str, Name], depth: int = 0) -> Formula:
        if depth > MAX_DEPTH:
            self._too_deep()
        pattern: Formula | None = None
        while pattern is None or self._accept("↦"):
            if self._accept("("):
                part = self._pattern(names, depth + 1)
                self._expect(")")
            else:
                name = self._bound_name()
                if name.name in names:
                    raise FormulaError(f"'{name.name}' occurs twice in the pattern", name.span)
                names[name.name] = name
                part = Name(name.name, None, name.span)
            pattern = part if pattern is None else Apply(Op.MAPLET, (pattern, part))
        return pattern

    def _at_bound_names(self) -> bool:
        index = self._index
        while self._tokens[index].kind == NAME and self._tokens[index + 1].kind == ",":
            index += 2
        return self._tokens[index].kind == NAME and self._tokens[index + 1].kind in ("·", "⦂")

    def _bound_names(self) -> tuple[Name, ...]:
        names = [self._bound_name()]
        while self._accept(","):
            name = self._bound_name()
            for index, earlier in enumerate(names):
                if earlier.name == name.name:  # legal: the later one hides the earlier
                    taken = {t.text for t in self._tokens} | {n.name for n in names}
                    names[index] = Name(fresh_name(name.name, taken), earlier.type, earlier.span)
            names.append(name)
        self._expect("·")
        return tuple(names)

    def _bound_name(self) -> Name:
        name = self._name()
        return Name(name.name, self._annotation(), name.span)

    def _annotation(self) -> Type | None:
        return _as_type(self._type_expression()) if self._accept("⦂") else None

    def _type_expression(self) -> Formula:
        start = self._index
        written = self.expression(Level.ARROW)
        if self._index - start > 4 * MAX_DEPTH:
            self._too_deep()
        return written

    def _expressions(self) -> tuple[Formula, ...]:
        members = [self.expression()]
        while self._accept(","):
            members.append(self.expression())
        return tuple(members)

    def _name(self) -> Name:
        token = self._token
        if token.kind != NAME:
            self._expected("a name")
        self._advance()
        return Name(token.text, None, (token.start, token.end))

    def _sorted(self, formula: Formula, *, predicate: bool) -> Formula:
        if is_predicate(formula) == predicate:
            return formula
        if predicate:
            if self._token.kind not in (*self._tables.infix, END, ")", "}", "∣"):
                self._expected("an operator")
            raise FormulaError("expected a predicate, but this is an expression", formula.span)
        message = "expected an expression, but this is a predicate (bool(P) makes it a value)"
        raise FormulaError(message, formula.span)

    def _advance(self) -> None:
        self._index += 1
        self._token = self._tokens[self._index]

    def _accept(self, kind: str) -> bool:
        if self._token.kind != kind:
            return False
        self._advance()
        return True

    def _expect(self, kind: str) -> None:
        if not self._accept(kind):
            self._expected(f"'{kind}'")

    def _since(self, start: int) -> Span:
        return start, self._tokens[self._index - 1].end

    def _expected(self, wanted: str) -> NoReturn:
        token = self._token
        found = "the end" if token.kind == END else f"'{displayable(token.text).strip()}'"
        raise FormulaError(f"expected {wanted}, but found {found}", (token.start, token.end))

    def _needs_parentheses(self, first: Op, second: Op, at: Token) -> NoReturn:
        one, other = (
            "λ, ⋃ or ⋂"
            if op.level is Level.SET_BINDER
            else f"'{displayable(op.symbol).strip(' …')}'"
            for op in (first, second)
        )
        raise FormulaError(f"{other} can't follow {one} without parentheses", (at.start, at.end))

    def _too_deep(self) -> NoReturn:
        message = f"the formula is nested more than {MAX_DEPTH} deep"
        raise FormulaError(message, (self._token.start, self._token.end))
