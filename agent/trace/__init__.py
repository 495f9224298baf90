"""Traces: a JSON Lines record of a repair or a conversation, written as it goes."""
