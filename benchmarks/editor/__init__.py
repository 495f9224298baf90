"""The language server under an editor."""
