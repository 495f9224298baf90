"""Where states come from: instances of the contexts, runs of a machine, and random walks."""
