"""A check's findings for a reviewer: one web page, and its table of POs as CSV."""
