"""Check and repair Event-B projects."""
