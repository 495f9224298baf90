"""Repair strategies, the agent loop, LLM settings, conversations and traces."""
