"""How one sequent is proved: the steps, and the hypotheses and lemmas that each uses."""
