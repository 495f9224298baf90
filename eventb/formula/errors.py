"""What is wrong with a formula's text or types."""

from eventb.errors import EventBError
from eventb.formula.nodes import Span


class FormulaError(EventBError):
    """`code` is "syntax" or "type"."""

    def __init__(self, message: str, span: Span | None = None, code: str = "syntax") -> None:
        super().__init__(message)
        self.message = message
        self.span = span
        self.code = code
