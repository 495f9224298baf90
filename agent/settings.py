"""LLM settings: from flags, then the environment, then `eventb-repair.toml`."""

import math
import os
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from agent.errors import SettingsError
from eventb.home import config_folder

FILE_NAME = "eventb-repair.toml"
OPENAI_URL = "https://api.openai.com/v1"
APIS = ("chat", "responses")
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


@dataclass(frozen=True)
class LlmSettings:
    model: str | None = None
    base_url: str | None = None
    api: str | None = None
    reasoning_effort: str | None = None
    max_turns: int = 20
    """LLM calls in a repair, or for one message of a chat."""
    max_tokens: int = 500_000
    """Tokens, in and out, for the same."""
    reply_tokens: int | None = None
    context_tokens: int = 100_000
    llm_timeout: float = 300.0
    api_key: str | None = field(default=None, repr=False)
    sources: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Where each value that is not a default came from."""
    warnings: tuple[str, ...] = ()

    @property
    def protocol(self) -> str:
        return self.api or ("chat" if self.base_url else "responses")

    @property
    def endpoint(self) -> str:
        """The base URL without any password or query, fit to show and to record."""
        parts = urlsplit(self.base_url or OPENAI_URL)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}".rstrip("/")

    @property
    def secrets(self) -> tuple[str, ...]:
        # A shorter key is a stand-in, such as `x` or `ollama`; blanking it would garble the text.
        given = (self.api_key, urlsplit(self.base_url or "").password)
        return tuple(s for s in given if s and (len(s) >= 8 or s.startswith("sk-")))

    def public(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in SETTINGS}
        return values | {"base_url": self.endpoint, "api": self.protocol}

    def require(self) -> None:
        """Raise unless these settings are enough to call an LLM."""
        if self.model is None:
            raise SettingsError("no LLM is configured: give --model, or set EVENTB_REPAIR_MODEL")
        if self.base_url is None and self.api_key is None:
            raise SettingsError(
                f"the model {self.model} needs OPENAI_API_KEY, or --base-url for another endpoint"
            )
        if self.api_key and not (self.api_key.isascii() and self.api_key.isprintable()):
            raise SettingsError("OPENAI_API_KEY holds a character that no key has")


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("a name")
    return value.strip()


def _url(value: object) -> str:
    try:
        parts = urlsplit(_text(value))
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return _text(value)
    except ValueError:
        pass
    raise ValueError("a URL such as http://localhost:11434/v1")


def _one_of(allowed: tuple[str, ...]) -> Callable[[object], str]:
    def parse(value: object) -> str:
        if value not in allowed:
            raise ValueError(f"one of {', '.join(allowed)}")
        return str(value)

    return parse


def _count(value: object) -> int:
    if not str(value).isdecimal() or int(str(value)) == 0:
        raise ValueError("a whole number above 0")
    return int(str(value))


def _seconds(value: object) -> float:
    try:
        if 0 < (seconds := float(str(value))) < math.inf:
            return seconds
    except ValueError:
        pass
    raise ValueError("a number of seconds above 0")


SETTINGS: Mapping[str, Callable[[object], Any]] = {
    "model": _text,
    "base_url": _url,
    "api": _one_of(APIS),
    "reasoning_effort": _one_of(EFFORTS),
    "max_turns": _count,
    "max_tokens": _count,
    "reply_tokens": _count,
    "context_tokens": _count,
    "llm_timeout": _seconds,
}


def variable_of(name: str) -> str:
    return "OPENAI_BASE_URL" if name == "base_url" else f"EVENTB_REPAIR_{name.upper()}"


def load_settings(
    flags: Mapping[str, object], project: Path | None = None, *, llm_wanted: bool = False
) -> LlmSettings:
    """`llm_wanted` says that the user asked for an LLM themselves, as by naming a strategy."""
    warnings: list[str] = []
    layers: list[tuple[str, object, str]] = [
        (name, flags.get(name), f"--{name.replace('_', '-')}") for name in SETTINGS
    ]
    layers += [(n, os.environ.get(variable_of(n)) or None, variable_of(n)) for n in SETTINGS]
    own_file = config_folder() / FILE_NAME
    own = [(name, value, str(own_file)) for name, value in _read(own_file, warnings).items()]

    # These files can come with a project, from other people: they can't say where it is sent.
    has_url = any(name == "base_url" and value for name, value, _ in layers + own)
    for file in _project_files(project, own_file):
        for name, value in _read(file, warnings).items():
            if name == "base_url":
                warnings.append(f"{file}: base_url is ignored here; set it in {own_file}")
            elif name == "model" and not (has_url or llm_wanted):
                if not any(n == "model" and v for n, v, _ in layers + own):
                    warnings.append(
                        f"{file}: model is ignored, since it would send the project to OpenAI "
                        "unasked; confirm it with --model"
                    )
            else:
                layers.append((name, value, str(file)))

    values: dict[str, Any] = {}
    sources: dict[str, str] = {}
    for name, given, source in layers + own:
        if given is not None and name not in values:
            try:
                values[name], sources[name] = SETTINGS[name](given), source
            except ValueError as error:
                raise SettingsError(f"{source}: {name} must be {error}") from None
    key = os.environ.get("OPENAI_API_KEY", "").strip() or None
    return LlmSettings(**values, api_key=key, sources=sources, warnings=tuple(warnings))


def _project_files(project: Path | None, own_file: Path) -> list[Path]:
    folders = [Path.cwd()]
    if project is not None:
        folders.insert(0, project if project.is_dir() else project.parent)
    files = dict.fromkeys((folder / FILE_NAME).resolve() for folder in folders)
    return [file for file in files if file != own_file.resolve()]


def _read(file: Path, warnings: list[str]) -> dict[str, object]:
    try:
        table = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise SettingsError(f"{file}: {getattr(error, 'strerror', None) or error}") from None
    values = {key.replace("-", "_"): value for key, value in table.items()}
    for name in values:
        if name not in SETTINGS:
            warnings.append(f"{file}: {name} is not a setting; there are {', '.join(SETTINGS)}")
    return {name: value for name, value in values.items() if name in SETTINGS}
