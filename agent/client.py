"""The HTTP client for one endpoint. It sends only what is meant for it, and nowhere else."""

import ipaddress
import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import parse_qsl

import openai

from agent.keys import OPENAI_URL, Redactor
from agent.settings import LlmSettings

_CONNECT_SECONDS = 10.0


class RedirectError(openai.OpenAIError):
    """A redirect to another origin, which is its message. The client doesn't retry this kind."""


class _OtherClient(openai.AsyncOpenAI):
    """For an endpoint that must get none of the headers that `OPENAI_*` variables add."""

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        json = "application/json"
        return {"Accept": json, "Content-Type": json, "User-Agent": self.user_agent}


def open_client(settings: LlmSettings, retries: int) -> openai.AsyncOpenAI:
    async def stay_at_origin(request: Any) -> None:
        if _origin(request.url) != _origin(client.base_url):
            raise RedirectError(_origin(request.url))

    # What is meant for this machine must not travel through a proxy.
    direct = {f"all://{settings.host}": None} if _is_loopback(settings.host) else None
    # The client would put each request's path after a query, such as Azure's `api-version`.
    url, _, query = (settings.base_url or OPENAI_URL).partition("?")
    client = (openai.AsyncOpenAI if settings.access.openai else _OtherClient)(
        base_url=url,
        default_query=dict(parse_qsl(query, keep_blank_values=True)),
        api_key=settings.api_key or "none",
        admin_api_key="",
        timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
        max_retries=retries,
        http_client=openai.DefaultAsyncHttpxClient(
            event_hooks={"request": [stay_at_origin]}, mounts=direct
        ),
    )
    return client


def _origin(url: Any) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


@contextmanager
def redacted_logs(redactor: Redactor) -> Iterator[None]:
    """The libraries log what a server says, if `OPENAI_LOG` or a calling program asks them to."""

    def redact(record: logging.LogRecord) -> bool:
        lines = [record.getMessage()]
        if record.exc_info:
            lines += traceback.format_exception(record.exc_info[1])
        record.msg, record.args, record.exc_info = redactor("\n".join(lines)), None, None
        return True

    # Without a handler of its own, the SDK's logger prints on standard error.
    if not (sdk_logger := logging.getLogger("openai.agents")).handlers:
        sdk_logger.addHandler(logging.NullHandler())
    names = [n for n in list(logging.root.manager.loggerDict) if n.startswith(("openai", "http"))]
    for name in names:
        logging.getLogger(name).addFilter(redact)
    try:
        yield
    finally:
        for name in names:
            logging.getLogger(name).removeFilter(redact)
