"""The candidate edits, one module for each kind."""
