"""What an invariant may say, and which of those things are true in some states."""
