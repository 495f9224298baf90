"""What runs the tactics: worker processes, time limits and caches."""
