"""Writing clauses as a person would: simplified, spelled, or one slip away from another."""
