"""Strategies run on mutants, and their scores."""
