"""Proof obligation generation."""
