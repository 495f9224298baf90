"""Where states come from: runs of a machine, random walks, and scaled axioms."""
