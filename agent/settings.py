"""LLM settings: from flags, then the environment, then `eventb-repair.toml`."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, Literal, get_args
from urllib.parse import urlsplit

from agent.errors import SettingsError
from agent.keys import (
    OPENAI_URL,
    OPENAI_URL_VARIABLE,
    OWN_KEY,
    Access,
    access_to,
    credentials_for,
    is_short,
    key_in,
)
from eventb.home import config_folder

FILE_NAME = "eventb-repair.toml"


@dataclass(frozen=True)
class SettingKind:
    """The values that a setting takes."""

    metavar: str
    wording: str
    type: Any
    limits: Mapping[str, Any] = field(default_factory=dict)
    """Arguments of pydantic's `Field`."""


def _one_of(metavar: str, names: Any) -> SettingKind:
    return SettingKind(metavar, f"one of {', '.join(get_args(names))}", names)


_NAME = SettingKind("NAME", "a name", str, {"min_length": 1})
_URL = SettingKind(
    "URL", "a URL such as http://localhost:11434/v1", str, {"pattern": "^(?i)https?://[^/]"}
)
_API = _one_of("chat|responses", Literal["chat", "responses"])
_EFFORT = _one_of("LEVEL", Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"])
_COUNT = SettingKind("N", "a whole number above 0", int, {"gt": 0})
_SECONDS = SettingKind(
    "SECONDS", "a number of seconds above 0", float, {"gt": 0, "allow_inf_nan": False}
)


def _setting(kind: SettingKind, text: str) -> Any:
    return field(default=None, metadata={"kind": kind, "help": text})


@dataclass(frozen=True, kw_only=True)
class LlmChoices:
    """Each field is a flag, an environment variable, a line of the file and an API option.

    One left at None comes from the next of these, or from the defaults in `LlmSettings`.
    """

    model: str | None = _setting(_NAME, "The LLM. The model is sent to it.")
    base_url: str | None = _setting(_URL, "An OpenAI-compatible endpoint. Default: OpenAI's.")
    api: str | None = _setting(_API, "The protocol. Default: chat, with --base-url.")
    reasoning_effort: str | None = _setting(
        _EFFORT, "For LLMs that reason: low, medium, high and so on."
    )
    max_turns: int | None = _setting(_COUNT, "LLM calls for one repair or message.")
    max_tokens: int | None = _setting(_COUNT, "Tokens for one repair or message.")
    reply_tokens: int | None = _setting(_COUNT, "Tokens for one reply.")
    context_tokens: int | None = _setting(_COUNT, "Cut the model to fit this context.")
    llm_timeout: float | None = _setting(_SECONDS, "How long to wait for a reply.")


SETTINGS = {setting.name: setting for setting in fields(LlmChoices)}


@dataclass(frozen=True, kw_only=True)
class LlmSettings(LlmChoices):
    max_turns: int = 20
    max_tokens: int = 500_000
    context_tokens: int = 100_000
    llm_timeout: float = 300.0
    access: Access = field(default=Access(OWN_KEY, openai=False))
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
    def host(self) -> str:
        name = urlsplit(self.endpoint).hostname or ""
        return f"[{name}]" if ":" in name else name

    @property
    def credentials(self) -> tuple[str, ...]:
        return credentials_for(self.api_key, self.base_url)

    @property
    def secrets(self) -> tuple[str, ...]:
        """The credentials that are long enough to blank in any text, the user's model included."""
        return tuple(each for each in self.credentials if not is_short(each))

    def public(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in SETTINGS}
        return values | {"base_url": self.endpoint, "api": self.protocol}

    def choices(self) -> dict[str, Any]:
        """The choices that give these settings again, with the same key, in this environment."""
        values = {name: getattr(self, name) for name in SETTINGS}
        from_environment = self.sources.get("base_url") == OPENAI_URL_VARIABLE
        return values | {"base_url": None} if from_environment else values

    def require(self) -> None:
        """Raise unless these settings are enough to call an LLM."""
        if self.model is None:
            raise SettingsError("no LLM is configured: give --model, or set EVENTB_REPAIR_MODEL")
        if self.base_url is None and self.api_key is None:
            raise SettingsError(
                f"the model {self.model} needs OPENAI_API_KEY, or --base-url for another endpoint"
            )
        if self.api_key and not (self.api_key.isascii() and self.api_key.isprintable()):
            raise SettingsError(f"{self.access.variable} holds a character that no key has")


def variable_of(name: str) -> str:
    return OPENAI_URL_VARIABLE if name == "base_url" else f"EVENTB_REPAIR_{name.upper()}"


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
    # Nor can they start sending it to an address that the environment holds for other programs.
    urls = (source for name, value, source in layers + own if name == "base_url" and value)
    has_url = next(urls, OPENAI_URL_VARIABLE) != OPENAI_URL_VARIABLE
    for file in _project_files(project, own_file):
        for name, value in _read(file, warnings).items():
            if name == "base_url":
                warnings.append(f"{file}: base_url is ignored here; set it in {own_file}")
            elif name == "model" and not (has_url or llm_wanted):
                if not any(n == "model" and v for n, v, _ in layers + own):
                    warnings.append(
                        f"{file}: model is ignored, since it would send the project out "
                        "unasked; confirm it with --model"
                    )
            else:
                layers.append((name, value, str(file)))

    values: dict[str, Any] = {}
    sources: dict[str, str] = {}
    for name, given, source in layers + own:
        if given is not None and name not in values:
            values[name], sources[name] = _parsed(name, given, source), source
    access = access_to(values.get("base_url"), sources.get("base_url"))
    key = key_in(access.variable)
    return LlmSettings(
        **values, access=access, api_key=key, sources=sources, warnings=tuple(warnings)
    )


def _parsed(name: str, given: object, source: str) -> Any:
    # Every command reads the declarations above for its flags, and pydantic is slow to import.
    from pydantic import Field, HttpUrl, TypeAdapter

    kind: SettingKind = SETTINGS[name].metadata["kind"]
    limited: Any = Annotated[kind.type, Field(**kind.limits)]
    parser = TypeAdapter(limited)
    try:
        if not isinstance(given, str):
            return parser.validate_python(given, strict=True)
        if kind is _URL and not (HttpUrl(given).port and urlsplit(given.strip()).hostname):
            raise ValueError
        return parser.validate_python(given.strip())
    except ValueError:
        raise SettingsError(f"{source}: {name} must be {kind.wording}") from None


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
