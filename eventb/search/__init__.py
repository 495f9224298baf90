"""The solver-driven search for a repair. docs/repair.md describes it."""

from eventb.search.driver import SearchResult, Suggestion, search_repair

__all__ = ["SearchResult", "Suggestion", "search_repair"]
