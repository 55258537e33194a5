"""What all services read: the models of `planboard.toml`, and the variables of `.env` and of the environment."""

import io
import os
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Generic, Self
from urllib.parse import SplitResult, urlsplit

from dotenv import dotenv_values
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator
from typing_extensions import TypeVar

from ...plan.errors import InputError
from ...plan.problems import did_you_mean
from ..presets import DASHSCOPE, OPENAI

DEFAULT_MODEL = "default"
AUTOMATIC_VARIABLES = (
    *("OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_API_BASE", "OPENAI_MODEL"),
    *("DASHSCOPE_API_KEY", "DASHSCOPE_BASE_URL"),
)
"""What makes a model of a workspace that names none."""


def has_host(parts: SplitResult) -> bool:
    try:
        return bool(parts.hostname) and parts.port != 0
    except ValueError:  # its message quotes what stands for the port, which may be a key
        return False


def checked_url(text: str) -> str:
    parts = urlsplit(text.strip())
    if parts.scheme not in ("http", "https") or not has_host(parts):
        raise ValueError("it must be an address that starts with http:// or https://")
    if parts.password:
        raise ValueError("it must not hold a password, which belongs in .env")
    return text.strip()


def _variable_name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", text):
        raise ValueError("it must be the name of a variable, such as MY_API_KEY, and the key itself goes in .env")
    return text


Url = Annotated[str, AfterValidator(checked_url)]
VariableName = Annotated[str, AfterValidator(_variable_name)]


class TomlTable(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)


class ModelSettings(TomlTable):
    model: str = Field(min_length=1)
    base_url: Url = OPENAI.base_url
    api_key_env: VariableName | None = None
    temperature: float | None = Field(None, ge=0, le=2)
    max_tokens: int | None = Field(None, gt=0)
    timeout: float = Field(90, gt=0)
    """Seconds of silence after which a reply has stalled."""
    retries: int = Field(3, ge=0, le=10)
    concurrency: int = Field(8, gt=0)
    input_price: float | None = Field(None, ge=0)
    """US dollars per million tokens, as is `output_price`."""
    output_price: float | None = Field(None, ge=0)
    extra_body: dict[str, Any] = {}


class CommonTables(TomlTable):
    """Each service that has a table of its own adds it in a subclass."""

    default_model: str = DEFAULT_MODEL
    models: dict[str, ModelSettings] = {}
    tracing: bool = False
    """Whether LangSmith's variables are heeded, so that runs are uploaded to it."""

    @model_validator(mode="after")
    def _default_exists(self) -> Self:
        if self.default_model not in (DEFAULT_MODEL, *self.models):
            raise ValueError("it names no model")
        return self


T_co = TypeVar("T_co", bound=CommonTables, default=CommonTables, covariant=True)


@dataclass(frozen=True)
class Settings(Generic[T_co]):
    root: Path
    tables: T_co
    saved: dict[str, str] = field(default_factory=dict, repr=False)
    """The variables in `.env`."""

    def variable(self, name: str | None) -> str | None:
        """Its value in `.env`, else in the environment. An empty one is not set."""
        return (self.saved.get(name or "") or os.environ.get(name or "", "")).strip() or None

    @property
    def models(self) -> dict[str, ModelSettings]:
        """The named models, the default first. With none named, the one that a well-known variable implies."""
        named = self.tables.models or self._automatic_model()
        return dict(sorted(named.items(), key=lambda item: item[0] != self.tables.default_model))

    @property
    def key_names(self) -> set[str]:
        """The variables that hold a service's key."""
        return {*_key_names(self.tables), "OPENAI_API_KEY", "DASHSCOPE_API_KEY"}

    def _automatic_model(self) -> dict[str, ModelSettings]:
        url = self.variable("OPENAI_BASE_URL") or self.variable("OPENAI_API_BASE")
        key = "OPENAI_API_KEY" if self.variable("OPENAI_API_KEY") else None
        if key or (url and not self.variable("DASHSCOPE_API_KEY")):
            model, url = self.variable("OPENAI_MODEL") or OPENAI.model, url or OPENAI.base_url
        elif self.variable(key := "DASHSCOPE_API_KEY"):
            model, url = DASHSCOPE.model, self.variable("DASHSCOPE_BASE_URL") or DASHSCOPE.base_url
        else:
            return {}
        # Not validated, so that a bad address in a variable fails the model's steps and nothing else.
        return {DEFAULT_MODEL: ModelSettings.model_construct(model=model, base_url=url, api_key_env=key)}


def _key_names(part: object) -> Iterator[str]:
    if name := getattr(part, "api_key_env", None):
        yield name
    elif isinstance(part, TomlTable | dict):
        for inner in (part if isinstance(part, dict) else vars(part)).values():
            yield from _key_names(inner)


def read_text(file: Path) -> str:
    """A settings file's text, which is empty if there is no such file."""
    try:
        return file.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError as error:
        raise InputError(f"{file.name} is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise InputError(f"{file.name} cannot be read: {error.strerror}.") from error


def parse_variables(text: str) -> dict[str, str]:
    # No interpolation: a key may hold "${".
    return {name: value for name, value in dotenv_values(stream=io.StringIO(text), interpolate=False).items() if value}


def parse_as(kind: type[T_co], text: str) -> T_co:
    try:
        return checked_as(kind, tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"planboard.toml is not valid TOML: {error}.") from error


def checked_as(kind: type[T_co], found: dict[str, Any], *, in_file: bool = True) -> T_co:
    """Raises InputError, whose message never quotes a value: it might be a key in the wrong place."""
    try:
        return kind.model_validate(found) if found else kind.model_construct()
    except ValidationError as error:
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    path = [part for part in first["loc"] if isinstance(part, str) and part != "[key]"] or ["default_model"]
    place = ".".join(path)
    reason = re.sub(r"^(?:Input|String) should", "it should", first["msg"].removeprefix("Value error, "))
    if first["type"] in ("dict_type", "model_type"):
        reason = "it should be a table, with a [heading] of its own"
    if first["type"] in ("missing", "string_too_short"):
        raise InputError(f"planboard.toml lacks {place}." if in_file else f"Fill in the {path[-1]}.")
    if not in_file:
        raise InputError(f"That cannot be saved as {path[-1]}: {reason}.")
    if path[-1] == "api_key":
        raise InputError(f"planboard.toml has {place}: put the key in .env, and its name in api_key_env.")
    if first["type"] == "extra_forbidden":
        tables: list[type[TomlTable]] = [kind, *TomlTable.__subclasses__()]
        names = [name for table in tables for name in table.model_fields if name != path[-1]]
        has_dot = len(path) == 3 and isinstance(first["input"], dict)
        advice = did_you_mean(path[-1], names) or has_dot * " A name with a dot goes in quotes."
        raise InputError(f"planboard.toml has {place}, which is not a setting.{advice}")
    raise InputError(f"In planboard.toml, {place} is wrong: {reason}.")
