"""What a model's base URL says about how to call it."""

import os
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, quote, urlsplit

from ...store.presets import OLLAMA, OPENAI
from ...store.tables.common import ModelSettings
from .proxies import client_options
from .service import Service

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_AZURE_HOST = re.compile(
    r"\.(?:(?:openai|cognitiveservices|services\.ai)\.azure|api\.cognitive\.microsoft)\.(?:com|us|cn)$"
)


@dataclass(frozen=True)
class Endpoint:
    url: str
    """What stands before /chat/completions or /embeddings."""
    query: dict[str, str]
    is_azure: bool
    is_ollama: bool
    limit_name: str
    """OpenAI's newer models refuse `max_tokens`, and other servers ignore `max_completion_tokens`."""
    at_once: int


def endpoint_of(model: ModelSettings) -> Endpoint:
    parts = urlsplit(model.base_url)
    host, query = parts.hostname or "", dict(parse_qsl(parts.query))
    path = parts.path.rstrip("/").removesuffix("/chat/completions").removesuffix("/embeddings")
    is_azure = "api-version" in query or bool(_AZURE_HOST.search(host))
    if is_azure and path in ("", "/openai"):  # the portal shows a resource's address with no path
        is_dated = query.get("api-version", "")[:1].isdigit()
        path = f"/openai/deployments/{quote(model.model, safe='')}" if is_dated else "/openai/v1"
    is_openai = is_azure or host.endswith(urlsplit(OPENAI.base_url).netloc)
    is_ollama = parts.netloc.endswith(f":{urlsplit(OLLAMA.base_url).port}")
    usual = OLLAMA.concurrency if is_ollama and "concurrency" not in model.model_fields_set else None
    return Endpoint(
        url=f"{parts.scheme}://{parts.netloc}{path}",
        query=query,
        is_azure=is_azure,
        is_ollama=is_ollama,
        limit_name="max_completion_tokens" if is_openai else "max_tokens",
        at_once=usual or model.concurrency,
    )


def key_of(service: Service, model: ModelSettings, needed_by: str) -> str:
    """A stand-in if it needs none. Given no key, the client would send OPENAI_API_KEY to whatever host this is."""
    return service.key(model.api_key_env, needed_by) if model.api_key_env else "none"


def new_client(model: ModelSettings, key: str) -> "AsyncOpenAI":
    import genai_prices.data  # noqa: F401  # loaded here, off the loop
    from openai import AsyncOpenAI, DefaultAsyncHttpxClient

    endpoint = endpoint_of(model)
    return AsyncOpenAI(
        base_url=endpoint.url,
        default_query=endpoint.query,
        api_key=key,
        timeout=model.timeout,
        max_retries=0,
        http_client=DefaultAsyncHttpxClient(**client_options(endpoint.url)),
    )


def headers_for(model: ModelSettings, key: str) -> dict[str, object]:
    """The client adds headers from the environment's OpenAI account to a request to any host. These undo that."""
    from openai import Omit

    azures: dict[str, object] = {"api-key": key} if model.api_key_env and endpoint_of(model).is_azure else {}
    if model.api_key_env == OPENAI.api_key_env:
        return azures
    custom = (line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines())
    omitted = dict.fromkeys(["openai-organization", "openai-project", *map(str.lower, custom)], Omit())
    return {**omitted, "authorization": f"Bearer {key}", **azures}
