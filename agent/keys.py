"""Which key an endpoint gets, and how keys are kept out of all that is shown or stored."""

import base64
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

OPENAI_URL = "https://api.openai.com/v1"
OPENAI_URL_VARIABLE = "OPENAI_BASE_URL"
OPENAI_KEY = "OPENAI_API_KEY"
OWN_KEY = "EVENTB_REPAIR_API_KEY"

_CONFIDENTIAL = re.compile("auth|code|cookie|key|pass|secret|sig|token", re.IGNORECASE)
_SHORTEST_ECHO = 6
"""Blanking a shorter key, such as `x` or `none`, would garble formulas and plain prose."""


class Access(NamedTuple):
    variable: str
    """The one that the endpoint's key comes from."""
    openai: bool
    """The endpoint may have OpenAI's other variables: organisation, project and headers."""


def access_to(base_url: str | None, source: str | None) -> Access:
    """What an endpoint gets. OpenAI's variables belong to the address that is set beside them."""
    if base_url is None:
        return Access(OPENAI_KEY, openai=True)
    if source == OPENAI_URL_VARIABLE:
        only_own = key_in(OWN_KEY) and not key_in(OPENAI_KEY)
        return Access(OWN_KEY if only_own else OPENAI_KEY, openai=True)
    if base_url.rstrip("/") == OPENAI_URL and not (key_in(OWN_KEY) or key_in(OPENAI_URL_VARIABLE)):
        return Access(OPENAI_KEY, openai=True)
    return Access(OWN_KEY, openai=False)


def key_in(variable: str) -> str | None:
    return os.environ.get(variable, "").strip() or None


def credentials_for(key: str | None, base_url: str | None) -> tuple[str, ...]:
    """Every credential at hand, whether it is sent or not."""
    url = urlsplit(base_url or "")
    found = [key, *map(key_in, (OPENAI_KEY, OWN_KEY, "OPENAI_ADMIN_KEY"))]
    if url.username or url.password:
        user, password = unquote(url.username or ""), unquote(url.password or "")
        found += [password or user, base64.b64encode(f"{user}:{password}".encode()).decode()]
    headers = [row.partition(":") for row in (key_in("OPENAI_CUSTOM_HEADERS") or "").split("\n")]
    named = [*parse_qsl(url.query), *((name, value) for name, _, value in headers)]
    # The last word, since a scheme such as `Bearer` may come first.
    found += [v.split()[-1] for name, v in named if _CONFIDENTIAL.search(name) and v.split()]
    return tuple(dict.fromkeys(filter(None, found)))


def is_short(credential: str) -> bool:
    """Whether a text may hold it by chance, as with `x` or `ollama`."""
    return len(credential) < 8 and not credential.startswith("sk-")


def secrets_in_reply(credentials: Iterable[str], sent: str) -> Iterator[str]:
    """What to blank in the reply to this request, which must be able to use the model's names."""
    for credential in credentials:
        may_be_a_name = credential.isidentifier() or is_short(credential)
        in_use = len(credential) < _SHORTEST_ECHO or (may_be_a_name and credential in sent)
        yield f"Bearer {credential}" if in_use else credential


class Redactor:
    """Puts `[key]` for each secret, also where it is escaped as in JSON or a URL."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self._secrets = sorted(secrets, key=len, reverse=True)
        spelt = list(map(_pattern, self._secrets))
        self._pattern = re.compile("|".join(spelt)) if spelt else None

    def __call__(self, text: str) -> str:
        return self._pattern.sub("[key]", text) if self._pattern else text

    def finished(self, text: str) -> int:
        """The length of the part of a growing text in which no secret can be under way."""
        letters = "".join(self._secrets)
        return len(text.rstrip(letters and letters + r"\%u0123456789abcdefABCDEF"))


def _pattern(secret: str) -> str:
    spelt = "".join(map(_spellings, secret))
    return rf"(?<![\w-]){spelt}(?![\w-])" if is_short(secret) else spelt


def _spellings(letter: str) -> str:
    in_url = "".join(f"%{byte:02x}" for byte in letter.encode("utf-8", "replace"))
    escapable = "" if letter.isalnum() else r"\\{0,3}"
    return rf"(?:{escapable}{re.escape(letter)}|\\{{1,2}}u(?i:{ord(letter):04x})|(?i:{in_url}))"


class RedactedStream:
    """Passes text on as it comes, but for an end that the next piece may make a secret of."""

    def __init__(self, redactor: Redactor, on_text: Callable[[str], None]) -> None:
        self._redactor, self._on_text, self._held = redactor, on_text, ""

    def write(self, piece: str) -> None:
        self._held += piece
        self._release(self._redactor.finished(self._held))

    def end(self) -> None:
        self._release(len(self._held))

    def _release(self, length: int) -> None:
        text, self._held = self._held[:length], self._held[length:]
        if text:
            self._on_text(self._redactor(text))
