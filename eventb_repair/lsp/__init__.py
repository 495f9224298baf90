"""The language server. Only `server` and `positions` know the protocol."""
