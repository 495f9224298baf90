"""The formulas from which candidates are built."""
