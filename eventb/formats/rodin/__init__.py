"""Rodin's own files, .bum and .buc."""
