"""The benchmark of the reviewer's page."""
