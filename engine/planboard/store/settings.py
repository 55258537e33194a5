"""A workspace's settings: `planboard.toml`, with the variables of `.env` and of the environment."""

import io
import os
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import SplitResult, urlsplit

from dotenv import dotenv_values
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from ..plan.errors import InputError
from ..plan.problems import did_you_mean
from .presets import DASHSCOPE, OPENAI

DEFAULT_MODEL = "default"
AUTOMATIC_VARIABLES = (
    *("OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_API_BASE", "OPENAI_MODEL"),
    *("DASHSCOPE_API_KEY", "DASHSCOPE_BASE_URL"),
)
"""What makes a model of a workspace that names none."""


def _has_host(parts: SplitResult) -> bool:
    try:
        return bool(parts.hostname) and parts.port != 0
    except ValueError:  # its message quotes what stands for the port, which may be a key
        return False


def _url(text: str) -> str:
    parts = urlsplit(text.strip())
    if parts.scheme not in ("http", "https") or not _has_host(parts):
        raise ValueError("it must be an address that starts with http:// or https://")
    if parts.password:
        raise ValueError("it must not hold a password, which belongs in .env")
    return text.strip()


def _variable_name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", text):
        raise ValueError("it must be the name of a variable, such as MY_API_KEY, and the key itself goes in .env")
    return text


def _host(text: str) -> str:
    parts = urlsplit(text.strip() if "://" in text else f"//{text.strip()}")
    if not _has_host(parts) or parts.path.strip("/") or re.search(r"[\s*@]", parts.netloc):
        raise ValueError("it must be a host with an optional port, such as intranet.example:8080")
    return text.strip().rstrip("/").lower()


def _private_url(text: str) -> str:
    parts = urlsplit(_url(text))
    if parts.scheme != "https" and parts.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise ValueError("it must start with https://, unless it is on localhost")
    return text.strip().rstrip("/")


def _origin(text: str) -> str:
    """As a browser spells it in the Origin header."""
    parts = urlsplit(_private_url(text).lower())
    if parts.path or parts.query or parts.fragment or parts.username:
        raise ValueError("it must have no path, such as https://plans.example.com")
    return parts.geturl().removesuffix(":443" if parts.scheme == "https" else ":80")


def _email(text: str) -> str:
    if not re.fullmatch(r"[\w.+'-]+@[\w-]+(\.[\w-]+)+", text.strip(), re.ASCII):
        raise ValueError('each entry must be one address, such as "ana@example.com"')
    return text.strip().lower()


def _email_or_domain(text: str) -> str:
    if domain := re.fullmatch(r"(?:\*?@)?([\w-]+(?:\.[\w-]+)+)", text.strip(), re.ASCII):
        return f"@{domain[1].lower()}"
    try:
        return _email(text)
    except ValueError as error:
        raise ValueError(f'{error}, or a domain, such as "@example.com"') from None


def _contact(text: str) -> str:
    if not (text.isprintable() and re.search(r"\S@\S|https?://\S|User:\S", text)):
        raise ValueError("it must be an email address, a web page that starts with https://, or User:Name on Wikipedia")
    return text.strip()


Url = Annotated[str, AfterValidator(_url)]
VariableName = Annotated[str, AfterValidator(_variable_name)]
Host = Annotated[str, AfterValidator(_host)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)


class ModelSettings(_Table):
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


class SearchSettings(_Table):
    base_url: Url = "https://api.tavily.com"
    api_key_env: VariableName = "TAVILY_API_KEY"
    timeout: float = Field(30, gt=0)
    retries: int = Field(3, ge=0, le=10)
    concurrency: int = Field(4, gt=0)


class WikipediaSettings(_Table):
    api_url: Url = "https://{language}.wikipedia.org/w/api.php"
    contact: Annotated[str, AfterValidator(_contact)] | None = None
    """How Wikimedia can reach whoever runs this workspace. It is sent in the User-Agent."""
    retries: int = Field(3, ge=0, le=10)


class HostKey(_Table):
    """A key that the `http` tool sends to one host."""

    api_key_env: VariableName
    header: str = Field("Authorization", pattern=r"^[A-Za-z0-9_-]+$")
    prefix: str | None = None
    """What stands before the key. Unless set, "Bearer " in an Authorization header."""


class HttpSettings(_Table):
    allow: list[Host] = []
    keys: dict[Host, HostKey] = {}
    timeout: float = Field(30, gt=0)


class McpSettings(_Table):
    command: list[str] = []
    url: Url | None = None
    env: list[VariableName] = []
    """The variables that the command is given."""
    api_key_env: VariableName | None = None
    """A bearer token for `url`."""
    timeout: float = Field(120, gt=0)

    @model_validator(mode="after")
    def _one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("it needs either a command or a url")
        return self


class SignInSettings(_Table):
    url: Annotated[str, AfterValidator(_origin)]
    """Where people open the app."""
    issuer: Annotated[str, AfterValidator(_private_url)]
    client_id: str = Field(min_length=1)
    allow: list[Annotated[str, AfterValidator(_email_or_domain)]] = []
    admins: list[Annotated[str, AfterValidator(_email)]] = []
    session_hours: float = Field(24, gt=0, le=720)


class Tables(_Table):
    """All of planboard.toml."""

    default_model: str = DEFAULT_MODEL
    models: dict[str, ModelSettings] = {}
    search: SearchSettings = Field(default_factory=SearchSettings.model_construct)
    wikipedia: WikipediaSettings = Field(default_factory=WikipediaSettings.model_construct)
    http: HttpSettings = Field(default_factory=HttpSettings.model_construct)
    mcp: dict[str, McpSettings] = {}
    sign_in: SignInSettings | None = None
    tracing: bool = False
    """Whether LangSmith's variables are heeded, so that runs are uploaded to it."""

    @model_validator(mode="after")
    def _default_exists(self) -> Self:
        if self.default_model not in (DEFAULT_MODEL, *self.models):
            raise ValueError("it names no model")
        return self


@dataclass(frozen=True)
class Settings:
    root: Path
    tables: Tables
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
        tables = self.tables
        holders: list[Any] = [*tables.models.values(), tables.search, *tables.http.keys.values(), *tables.mcp.values()]
        return {each.api_key_env for each in holders if each.api_key_env} | {"OPENAI_API_KEY", "DASHSCOPE_API_KEY"}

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


def parse_tables(text: str) -> Tables:
    try:
        return checked_tables(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"planboard.toml is not valid TOML: {error}.") from error


def checked_tables(found: dict[str, Any], *, in_file: bool = True) -> Tables:
    """Raises InputError, whose message never quotes a value: it might be a key in the wrong place."""
    try:
        return Tables.model_validate(found) if found else Tables.model_construct()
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
    if place == "sign_in.client_secret":
        raise InputError(f"planboard.toml has {place}: put it in .env, as PLANBOARD_OIDC_SECRET.")
    if path[-1] == "api_key":
        raise InputError(f"planboard.toml has {place}: put the key in .env, and its name in api_key_env.")
    if first["type"] == "extra_forbidden":
        names = [name for table in _Table.__subclasses__() for name in table.model_fields if name != path[-1]]
        has_dot = len(path) == 3 and path[0] in ("models", "mcp") and isinstance(first["input"], dict)
        advice = did_you_mean(path[-1], names) or has_dot * " A name with a dot goes in quotes."
        raise InputError(f"planboard.toml has {place}, which is not a setting.{advice}")
    raise InputError(f"In planboard.toml, {place} is wrong: {reason}.")


def load_settings(root: Path) -> Settings:
    return Settings(root, parse_tables(read_text(root / "planboard.toml")), parse_variables(read_text(root / ".env")))
