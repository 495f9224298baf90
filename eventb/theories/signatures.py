"""The operators of theories as a reader needs them: types, conditions and definitions."""

from collections.abc import Iterable

from eventb.formula import Apply, Extension, Language, Sort, extension, to_text
from eventb.formula.lexer import scan


def signatures_for(texts: Iterable[str], language: Language) -> list[str]:
    """A line for each operator of each theory that the texts use."""
    known = [each for op in language.operators if (each := extension(op)) and each.theory]
    symbols = {token.kind for text in texts for token in scan(text, language)} if known else set()
    used = {each.theory for each in known if each.symbol in symbols}
    return [_signature(each) for each in known if each.theory in used]


def _signature(defined: Extension) -> str:
    text = to_text(Apply(defined.op, defined.parameters))
    notes = [f"{each.name} ⦂ {each.type}" for each in defined.parameters]
    notes.append(f"gives {defined.result}" if defined.result else "a predicate")
    if defined.condition:
        notes.append(f"needs {to_text(defined.condition)}")
    if defined.body:
        notes.append(f"is {to_text(defined.body)}")
    for constructor, (names, body) in defined.cases.items():
        notes.append(f"for {to_text(Apply(constructor.op, names))} is {to_text(body)}")
    if defined.sort in (Sort.CONSTRUCTOR, Sort.AXIOMATIC):
        notes.append(defined.sort.name.lower())
    return f"{text} [{'; '.join(notes)}]".replace("@", "")
