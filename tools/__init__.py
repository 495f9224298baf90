"""The typed tools, and the workspace they act on."""
