"""The questions that exploration answers."""
