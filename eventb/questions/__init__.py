"""Concrete steps on which rival repairs differ, put as questions. docs/repair.md describes them."""

from eventb.questions.behaviour import Behaviour
from eventb.questions.contest import Contest, Version, best_question, contests_among
from eventb.questions.question import Answer, Ask, Question, contradicted, doubts_from

__all__ = [
    "Answer",
    "Ask",
    "Behaviour",
    "Contest",
    "Question",
    "Version",
    "best_question",
    "contests_among",
    "contradicted",
    "doubts_from",
]
