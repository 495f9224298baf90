"""A question about one step, put to a person."""

from collections.abc import Callable, Iterable, Iterator

from rich.text import Text

from eventb.explore import equations
from eventb.questions import Question
from eventb_repair.render.terminal import line, one_line

_PASS, _QUIT = ("", "d", "?", "don't know", "dont know"), ("q", "quit")
_WIDEST_COLUMN = 36
_OPENING = "The POs allow several repairs. Your answers tell which one you meant."


class Interview:
    """Puts questions one after another. `read` gives a line, or None if none is coming."""

    def __init__(
        self, show: Callable[[Iterable[Text]], None], read: Callable[[str], str | None]
    ) -> None:
        self._show, self._read = show, read
        self.asked = 0

    def __call__(self, question: Question) -> int | None:
        """The index of the choice, or None for "don't know". Raises `EOFError` to quit."""
        self.asked += 1
        self._show([line(_OPENING)] * (self.asked == 1) + [*_question_lines(question, self.asked)])
        keys = _keys(question)
        offered = "[y]es, [n]o" if question.is_yes_or_no else f"1 to {len(keys)}"
        while True:
            typed = self._read(f"{offered}, [d]on't know, [q]uit asking: ")
            typed = "q" if typed is None else typed.strip().lower()
            typed = {"yes": "y", "no": "n"}.get(typed, typed)
            if typed in _QUIT:
                raise EOFError
            if typed in _PASS:
                return None
            if typed in keys:
                return keys.index(typed)


def _keys(question: Question) -> list[str]:
    numbers = (str(number) for number, _ in enumerate(question.choices, 1))
    return ["y", "n"] if question.is_yes_or_no else list(numbers)


def _question_lines(question: Question, number: int) -> Iterator[Text]:
    yield line()
    yield line((f"Question {number}", "bold cyan"), f", on {question.event} in {question.machine}")
    values = question.values
    if way := question.way:
        setting = question.occasion.values(
            set(way.used) - values.keys() - way.steps[-1].state.keys()
        )
        if setting:
            yield _row("with", equations(setting))
        for index, call in enumerate(way.calls()):
            yield _row("" if index else "after", one_line(call))
    elif not question.occasion.is_reached:
        yield _row("suppose", "a state that the invariants allow")
    for index, (name, text) in enumerate(values.items()):
        yield _row("" if index else "now" if way else "with", f"{name} = {text}")
    yield line("  ", (one_line(question.text), "bold"))
    width = max(map(len, question.choices))
    for key, choice, clause in zip(
        _keys(question), question.choices, question.clauses, strict=True
    ):
        gap = " " * (width - len(choice) + 2) if width <= _WIDEST_COLUMN else "\n" + " " * 9
        hint = f"{gap}as with {clause}" if clause else ""
        yield line((f"    {key}  ", "bold cyan"), choice, (hint, "dim"))


def _row(title: str, text: str) -> Text:
    return line((f"  {title:<9}", "dim"), text)
