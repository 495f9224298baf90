"""Faults put into correct models, and the datasets that hold them."""
