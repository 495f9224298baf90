"""Fitting the weights by which the search ranks its candidates."""
