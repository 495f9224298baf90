"""Guessing the lemma that an undecided PO lacks."""
