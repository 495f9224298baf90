"""Mutants, batch runs, metrics and reports."""
