"""States that no small instance has. Each finder guesses, and what it guesses is then judged."""
