"""From an edited model to files on disk, with nothing lost."""
