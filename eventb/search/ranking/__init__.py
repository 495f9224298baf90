"""Which of the candidates the author most likely meant."""
