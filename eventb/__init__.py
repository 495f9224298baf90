"""Event-B itself: formulas, models, files, static checks, proof obligations, proof, repair."""
