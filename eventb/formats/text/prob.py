"""ProB's exports, which have a text model's extension and are none."""

import re

PROB_EXPORT = (
    "is a ProB export (a Prolog term), not a model's source; "
    "give the Rodin project that it was exported from"
)


def is_prob_export(source: str) -> bool:
    return bool(re.match(r"\s*package\s*\(", source))
