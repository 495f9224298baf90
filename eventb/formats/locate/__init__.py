"""From a path to the files that make up a project."""
