"""The axioms that a model may lack: guessing them, trying them on its POs, and placing them."""
