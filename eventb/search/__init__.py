"""The solver-driven search for a repair. docs/search.md describes it."""

from eventb.search.driver import SearchResult, Suggestion, search_repair

__all__ = ["SearchResult", "Suggestion", "search_repair"]
