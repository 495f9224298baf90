"""Prompt templates and their loader."""

from prompts.loader import render

__all__ = ["render"]
