"""Bounds on input, each far above any real project. docs/projects.md lists them."""

MEGABYTE = 1 << 20

COMPONENT_BYTES = 16 * MEGABYTE
MODEL_BYTES = 64 * MEGABYTE
COMPONENT_FILES = 2_000
CHAIN_LENGTH = 200
"""Components in one chain of `refines`, `sees` and `extends`."""
XML_DEPTH = 256
XML_VALUE_BYTES = 10_000_000
"""These two are libxml2's own bounds, which it enforces."""
PROOF_FILE_BYTES = 256 * MEGABYTE
UNPACKED_BYTES = 2_048 * MEGABYTE
"""What a project in a zip may unpack to."""
ENTRIES = 50_000
"""Members of a zip, or files and folders looked at in search of a project."""
SEARCH_DEPTH = 6
"""How far below the given folder a project is looked for."""


def megabytes(size: int) -> str:
    return f"{size // MEGABYTE:,} MB"
