"""Formulas over one small instance, as terms over integers and booleans."""
