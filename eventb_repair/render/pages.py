"""What our web pages share: every value is escaped, and only their own script may run."""

import base64
import hashlib

from jinja2 import Environment, PackageLoader, StrictUndefined

from eventb_repair.render.terminal import safe


def page_environment() -> Environment:
    return Environment(
        loader=PackageLoader("eventb_repair.render"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: safe(value) if type(value) is str else value,
    )


def script_hash(script: str) -> str:
    """What a page's Content-Security-Policy knows its script by."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
