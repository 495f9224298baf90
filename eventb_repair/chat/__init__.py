"""The chat in the terminal: its screen, keyboard and commands."""
