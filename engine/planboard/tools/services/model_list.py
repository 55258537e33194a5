"""The models that a server says it has."""

from typing import Any

from ...plan.errors import InputError
from ...store.tables.common import ModelSettings, checked_url
from ..loop import submit
from .endpoints import headers_for, new_client
from .network import host_of

_SECONDS = 15
_TYPE_IT = "Type the model's name."


def address_to_ask(typed: str) -> str:
    """Raises InputError."""
    try:
        return checked_url(typed)
    except ValueError as error:
        raise InputError(f"Correct the base URL first: {error}.") from None


def list_models(base_url: str, key: str | None) -> list[str]:
    """Their names, by `GET /models`. Raises InputError, which never quotes the server: it might repeat the key."""
    import openai

    if key and not (key.isascii() and key.isprintable()):
        raise InputError("The key holds a character that no key has. Enter it again.")
    server = ModelSettings.model_construct(
        model="", base_url=base_url, timeout=_SECONDS, api_key_env="KEY" if key else None
    )
    # Given no key, the client would send OPENAI_API_KEY. A redirect would take Azure's header to another host.
    client, host = new_client(server, key or "none"), host_of(base_url)
    options: Any = {"headers": headers_for(server, key or "none"), "follow_redirects": False}

    async def ask() -> object:
        async with client:
            return await client.get("/models", options=options, cast_to=object)

    try:
        reply = submit(ask()).result()
    except openai.APIConnectionError:
        raise InputError(f"{host} did not answer. Check that the server is up, and the base URL.") from None
    except openai.APIStatusError as error:
        if error.status_code == 401:
            raise InputError(f"{host} {'refused the key' if key else 'needs a key'}. Enter a valid one.") from None
        raise InputError(f"{host} gives no list of models (it answered {error.status_code}). {_TYPE_IT}") from None
    except ValueError:
        reply = None
    listed = reply.get("data") if isinstance(reply, dict) else reply  # Together gives the list bare
    names = [each.get("id") for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
    if not (found := {name for name in names if isinstance(name, str) and name}):
        raise InputError(f"{host} lists no models. Check the base URL, which often ends in /v1. {_TYPE_IT}")
    return sorted(found, key=str.casefold)
