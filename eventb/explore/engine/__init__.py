"""A machine as a transition system, and bounded searches of it."""
