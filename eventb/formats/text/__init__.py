"""The text notations: Camille, CamilleX, eventb-to-txt and Rossi, read by one tolerant parser."""
