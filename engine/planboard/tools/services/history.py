"""A `history` argument, as the messages that go between a request's system message and its prompt."""

from typing import Annotated, TypeAlias

from pydantic import WithJsonSchema

from ...plan.errors import StepError
from ...plan.values import Json, in_text, is_empty, quote, structured

HistoryValue: TypeAlias = Annotated[Json, WithJsonSchema({"type": "array"})]
"""The type of a tool's `history` parameter. `read_history` checks it."""

_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
}
_FORM = 'Give a list of {role, content}, such as "#history".'


def read_history(value: Json) -> list[dict[str, str]]:
    """The messages in order. One with nothing in it is left out, since some providers refuse it."""
    if is_empty(value):
        return []
    listed = structured(value)
    if not isinstance(listed, list):
        raise StepError(f"The history is {quote(value)}. {_FORM}")
    messages = (_message(number, each) for number, each in enumerate(listed, 1))
    return [message for message in messages if message["content"].strip()]


def _message(number: int, given: Json) -> dict[str, str]:
    if not isinstance(given, dict) or "content" not in given:
        raise StepError(f"Message {number} of the history is {quote(given)}. {_FORM}")
    named = given.get("role", given.get("type"))  # LangChain's messages have a type
    if (role := _ROLES.get(in_text(named).strip().casefold())) is None:
        raise StepError(f"Message {number} of the history has the role {quote(named)}. Write user or assistant.")
    return {"role": role, "content": _text(given["content"])}


def _text(content: Json) -> str:
    """Content may be the protocol's list of text parts. Any other value is written as JSON."""
    parts = content if isinstance(content, list) else []
    if parts and all(isinstance(part, dict) and part.get("type") == "text" for part in parts):
        return "\n".join(in_text(part.get("text")) for part in parts)
    return in_text(content)
