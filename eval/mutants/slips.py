"""The slips that people make in typing a clause. Each leaves the clause ill formed."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from random import Random

from eval.mutants.changes import Change
from eval.mutants.sites import MutationSite
from eventb.formula import (
    Assignment,
    FormulaError,
    free_names,
    parse_assignment,
    parse_expression,
    parse_predicate,
    to_unicode,
    typecheck,
    typecheck_assignment,
)
from eventb.model import SLOTS
from eventb.theories import language_in

_Family = Callable[[str], Iterator[str]]
_NAME = r"[^\W\d]\w*"
_OPERAND = rf"(?:{_NAME}|\d+)"


def _typing(*rules: tuple[str, ...]) -> _Family:
    """Each rule is a pattern, then what may be typed for one of its matches."""

    def family(text: str) -> Iterator[str]:
        for pattern, *typed in rules:
            for match in re.finditer(pattern, text):
                for each in typed:
                    yield text[: match.start()] + match.expand(each) + text[match.end() :]

    return family


def _misspelt(text: str) -> Iterator[str]:
    for match in re.finditer(rf"(?<!\w){_NAME}", text):
        word, middle = match[0], len(match[0]) // 2
        typed = [word[0].swapcase() + word[1:], word.lower(), word.replace("_", "")]
        if len(word) > 3:
            head, tail = word[:middle], word[middle:]
            swapped = head[:-1] + tail[0] + head[-1] + tail[1:]
            typed += [head + tail[1:], head + tail[0] + tail, swapped]
            typed += [word[:-1] if word.endswith("s") else word + "s"]
        yield from (text[: match.start()] + each + text[match.end() :] for each in typed)


_FAMILIES: tuple[tuple[int, _Family], ...] = (
    # The operators of a programming language.
    (
        6,
        _typing(
            (r"\s*∧\s*", " && ", " && ", " and ", " AND "),
            (r"\s*∨\s*", " || ", " || ", " OR "),
            ("=", "=="),
            ("≠", "!=", "!=", "<>"),
            ("≤", "=<"),
            ("≥", "=>"),
            ("¬", "!", "NOT "),
            ("⇒", "->", "==>"),
            ("⇔", "<->", "<==>"),
            (r"\bmod\b", "%"),
            (r"\s*∈\s*", " in "),
        ),
    ),
    # Equality and assignment confused.
    (5, _typing(("≔", "=", "=", "=", "==", ": ="), (":∈", "∈", "≔"), (":∣", "∣", "≔"))),
    (1, _typing(("=", ":="))),
    (
        2,
        _typing(
            (rf"^({_NAME})(\s*)≔\s*\1\s*([+−])", r"\1\2\3="),
            (rf"^({_NAME})\s*≔\s*\1\s*([+−])\s*1$", r"\1\2\2"),
            (rf"^({_NAME})(\s*)≔", r"\1'\2=", r"\1'\2≔"),
        ),
    ),
    # A quantifier as an action.
    (
        6,
        _typing(
            (
                rf"^({_NAME})\s*≔\s*({_NAME})\s*×\s*\{{\s*({_OPERAND}|∅)\s*\}}$",
                r"∀i·i ∈ \2 ⇒ \1(i) ≔ \3",
                r"∀i·i ∈ \2 ⇒ \1(i) = \3",
            )
        ),
    ),
    # A bracket lost, doubled, or of the wrong shape.
    (5, _typing((r"[)\]}]", "", "", r"\g<0>\g<0>"), (r"[(\[{]", ""), (r"[\]}]", ")"))),
    (
        3,
        _typing(
            (r"\[([^][]*)\]", r"(\1)"),
            (r"(?<=\w)\(([^()]*)\)", r"[\1]"),
            (r"\{([^{},]*)\}", r"\1"),
            (r"(?<!\w)\(([^()]*[∧∨⇒∪∩∖][^()]*)\)", r"\1"),
            (rf"\b(card|dom|ran|finite)\(({_NAME})\)", r"\1 \2"),
        ),
    ),
    # Another notation's words and marks.
    (
        4,
        _typing(
            (r"\bTRUE\b", "true", "True"),
            (r"\bFALSE\b", "false", "False"),
            (r"\bBOOL\b", "Bool", "bool", "BOOLEAN"),
            (r"ℕ(?!1)", "N", "Nat", "NATURAL"),
            ("ℤ", "Z", "Int", "INTEGER"),
            ("∅", "Ø", "[]"),
            ("·", ",", ":", "|"),
            ("↦", "->", "→", ","),
            ("→", "->"),
            ("‥", "..."),
        ),
    ),
    # An operator of the wrong type.
    (
        2,
        _typing(
            ("∈", "⊆"),
            ("⊆", "∈"),
            ("∪", "+"),
            ("∖", "−"),
            ("×", "∗"),
            (r"\s*=\s*TRUE\b", ""),
            (rf"^({_OPERAND})\s*∈\s*({_OPERAND})\s*‥\s*({_OPERAND})$", r"\2 ≤ \1 ≤ \3"),
        ),
    ),
    (2, _misspelt),
    (1, _typing(("$", ";", ";", ",", " ∧"))),
)
"""Each with its weight. Those that fit any clause weigh least, or they would be all there is."""
_LABEL_WEIGHT = 1


def slip(site: MutationSite, earlier_labels: Sequence[str], random: Random) -> Change | None:
    """One slip in the clause or its label. `earlier_labels` are those that its label may repeat."""
    change = site.deletion
    text = to_unicode(change.original).strip()
    families = [
        (weight, [replace(change, mutated=each) for each in family(text)])
        for weight, family in _FAMILIES
    ]
    labels = list(earlier_labels[-1:])
    if change.kind == "witness":
        labels = [f"wit{change.position + 1}", change.label.rstrip("'")]
    relabelled = [
        replace(change, mutated=change.original, mutated_label=label)
        for label in labels
        if label != change.label
    ]
    families.append((_LABEL_WEIGHT, relabelled))
    # Sorting by these keys draws the families one by one, each in proportion to its weight.
    for _, options in sorted(families, key=lambda family: random.expovariate(family[0])):
        for each in random.sample(options, len(options)):
            if each.mutated_label or _is_ill_formed(each.mutated or "", site):
                return each
    return None


def _is_ill_formed(text: str, site: MutationSite) -> bool:
    scope = dict(site.scope)
    formulas = site.formula.values if isinstance(site.formula, Assignment) else [site.formula]
    language = language_in(formulas)
    try:
        if isinstance(site.formula, Assignment):
            _, undeclared = typecheck_assignment(parse_assignment(text, language), scope)
        else:
            # A witness also has after-values and abstract parameters.
            scope.update((n.name, n.type) for n in free_names(site.formula).values() if n.type)
            is_predicate = SLOTS[site.deletion.kind].form == "predicate"
            parsed = (parse_predicate if is_predicate else parse_expression)(text, language)
            _, undeclared = typecheck(parsed, scope)
    except FormulaError:
        return True
    return bool(undeclared)
