"""What the finders of slips share: readings of a faulty clause, names, links, and their ranking."""
