"""The mutant evaluation: datasets of faulty models, batch runs, metrics and reports."""
