"""The figures of Carvalho, Kobayashi and Ishikawa, "On Effectiveness of Formal Model Repair by
Large Language Models": o3-mini at high reasoning effort, their 353 mutants, Rodin's provers."""

from eventb.repair import Outcome

CAVEAT = (
    "Rows marked 'published' are the paper's own figures for o3-mini. They come from another "
    "mutant set and another prover, so they are not directly comparable."
)

OUTCOMES = (Outcome.SOLVED, Outcome.PARTIAL, Outcome.ERROR, Outcome.INDIFFERENT, Outcome.INVALID)
"""In the order of the paper's columns."""

MUTANTS = {
    "Cars Over Bridge": 151,
    "Bounded Re-Transmission Protocol": 107,
    "Location Access Controller": 95,
}

COMPLETE = "{C1, C2, C3, R}"

RESULTS = {
    "{C1, C2, C3}": (252, 5, 41, 48, 7),
    "{C2, C3}": (123, 3, 25, 29, 173),
    "{C1, C3}": (231, 7, 54, 56, 5),
    "{C1, C2}": (241, 5, 39, 52, 16),
    COMPLETE: (295, 7, 38, 12, 1),
    "{C2, C3, R}": (230, 1, 28, 32, 62),
    "{C1, C3, R}": (258, 2, 63, 29, 1),
    "{C1, C2, R}": (295, 5, 34, 16, 3),
}

_WITHOUT, _WITH = list(RESULTS)[:4], list(RESULTS)[4:]
TABLES = {
    "II": ("the prompt sets, without retries", _WITHOUT),
    "III": ("the prompt sets, with retries", _WITH),
    "IV": ("retries, with the complete prompt", [_WITHOUT[0], _WITH[0]]),
    "V": (
        "retries, with incomplete prompts",
        [row for pair in zip(_WITHOUT[1:], _WITH[1:], strict=True) for row in pair],
    ),
}
"""Each table's subject and rows."""
