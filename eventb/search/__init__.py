"""The solver-driven search for a repair. docs/repair.md describes it."""

from eventb.search.driver import SearchResult, Suggestion, search_repair
from eventb.search.inquiry import inquire
from eventb.search.reasons import difference

__all__ = ["SearchResult", "Suggestion", "difference", "inquire", "search_repair"]
