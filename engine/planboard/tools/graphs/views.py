"""A graph's values as JSON to show, and a person's edit of such a view as values again."""

import dataclasses
import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum
from typing import Any

from langchain_core.documents import Document
from langchain_core.messages import AIMessage, BaseMessage, RemoveMessage, ToolMessage, convert_to_messages
from langgraph.types import Overwrite, Send
from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_jsonable_python

from ...plan.errors import StepError
from ...plan.limits import EVIDENCE_BYTES, NESTING
from ...plan.values import Json, identical
from ..services.secrets import remove_known
from .brief import brief
from .messages import StateChange

_ROLES = {"human": "user", "ai": "assistant"}
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")
_REPR_CHARACTERS = 2_000
_DEPTH = NESTING - 10
"""Records and events nest a view further."""


def view(value: Any, above: tuple[int, ...] = ()) -> Json:
    """It never fails: what JSON cannot spell is shown as Python prints it."""
    if value is None or type(value) in (str, bool, int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(value)
    if id(value) in above or len(above) > _DEPTH:
        return "…"
    above = (*above, id(value))
    if (fields := _fields(value)) is not None:
        return {str(getattr(key, "value", key)): view(each, above) for key, each in fields.items()}
    if isinstance(value, list | tuple):
        return [view(each, above) for each in value]
    if isinstance(value, set | frozenset):
        return sorted((view(each, above) for each in value), key=repr)
    if isinstance(value, Enum | Overwrite):
        return view(value.value, above)
    with suppress(Exception):
        if hasattr(value, "tolist"):  # NumPy's arrays and numbers
            return view(value.tolist(), above)
        if not hasattr(value, "__next__"):  # it would be used up
            return json.loads(json.dumps(to_jsonable_python(value), allow_nan=False))
    with suppress(Exception):
        return _ADDRESS.sub("", repr(value))[:_REPR_CHARACTERS]
    return f"<{type(value).__name__}>"


def _fields(value: Any) -> Mapping[Any, Any] | None:
    if isinstance(value, Mapping):
        return value
    if isinstance(value, BaseMessage):
        return _message(value)
    if isinstance(value, Document):
        return {"page_content": value.page_content, "metadata": value.metadata}
    if isinstance(value, Send):
        return {"send": value.node, "input": value.arg}
    if isinstance(value, BaseModel):
        return dict(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type | Overwrite):
        return {each.name: getattr(value, each.name, None) for each in dataclasses.fields(value)}
    return None


def _message(message: BaseMessage) -> dict[str, Any]:
    """Without its id and metadata, which differ between runs that said the same."""
    if isinstance(message, RemoveMessage):
        return {"role": "remove", "content": "", "id": message.id}
    kind = message.type.removesuffix("MessageChunk").lower()
    shown: dict[str, Any] = {"role": getattr(message, "role", _ROLES.get(kind, kind)), "content": message.content}
    if message.name:
        shown["name"] = message.name
    if isinstance(message, AIMessage) and message.tool_calls:
        shown["tool_calls"] = [
            {"name": call["name"], "args": call["args"], "id": call["id"]} for call in message.tool_calls
        ]
    if isinstance(message, ToolMessage):
        shown["tool_call_id"] = message.tool_call_id
    return shown


def bounded(shown: Json) -> Json:
    """A view that is too large to store is cut short. The graph keeps the whole value."""
    return shown if len(json.dumps(shown, ensure_ascii=False)) <= EVIDENCE_BYTES // 3 else brief(shown)


def is_plain(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(is_plain, value.values() if isinstance(value, dict) else value))
    return value is None or type(value) in (str, bool, int, float)


def changes_between(before: dict[str, Json], after: dict[str, Json]) -> list[StateChange]:
    changes = []
    for key, new in after.items():
        if key not in before:
            changes.append(StateChange(key=key, after=brief(new)))
        elif (old := before[key]) != new:
            is_longer = isinstance(old, list) and isinstance(new, list) and new[: len(old)] == old
            changes.append(
                StateChange(key=key, added=brief(new[len(old) :]))
                if is_longer
                else StateChange(key=key, before=brief(old), after=brief(new))
            )
    return changes


def edited(old: Any, given: Json, name: str) -> Any:
    """The value that `given` stands for, where a person has edited the view of `old`. Untouched parts stay themselves.

    Raises StepError.
    """
    shown = view(old)
    if any(identical(each, given) for each in (shown, brief(shown), _without_keys(shown))):
        return old
    try:
        return _rebuilt(old, shown, given, name)
    except (ValueError, TypeError, KeyError, NotImplementedError) as error:
        reason = " ".join(str(error).split()[:40])
        raise StepError(f'The edit does not fit "{name}", which holds a {type(old).__name__}: {reason}') from None


def _without_keys(shown: Json) -> Json:
    """As a person has seen it. A key that was hidden from them must not be replaced by its placeholder."""
    with suppress(ValueError):
        return json.loads(remove_known(json.dumps(shown, ensure_ascii=False)))
    return shown


def _rebuilt(old: Any, shown: Json, given: Json, name: str) -> Any:
    if given is None or old is None or type(old) in (str, bool, int, float):
        return given
    if isinstance(old, Overwrite):
        return Overwrite(edited(old.value, given, name))
    if isinstance(old, BaseMessage):
        (message,) = convert_to_messages([given])
        return message.model_copy(update={"id": message.id or old.id})
    if isinstance(old, list | tuple) and isinstance(given, list):
        entries = _entries(old, shown, given, name)
        return entries if isinstance(old, list) else tuple(entries)
    if isinstance(given, dict) and (fields := _fields(old)) is not None:
        keys = {str(getattr(key, "value", key)): key for key in fields}
        new: dict[Any, Any] = {
            keys.get(key, key): edited(fields.get(keys.get(key)), each, key) for key, each in given.items()
        }
        return new if isinstance(old, Mapping) else type(old)(**new)
    if isinstance(old, list | dict):
        return given
    if isinstance(shown, str) and shown.startswith("<"):
        raise TypeError("only its description is shown.")
    with suppress(Exception):
        return TypeAdapter(type(old)).validate_python(given)
    raise TypeError("it cannot be made from that JSON.")


def _entries(old: Any, shown: list[Json], given: list[Json], name: str) -> list[Any]:
    """An unchanged entry stays itself wherever it now stands. Another is of the kind that stood in its place."""
    unused = dict(enumerate(shown))
    kept = {}
    for at, each in enumerate(given):
        if (was := next((index for index, entry in unused.items() if identical(entry, each)), None)) is not None:
            kept[at] = old[was]
            del unused[was]

    def changed(at: int) -> Any:
        if at in unused:
            return edited(old[at], given[at], name)
        if old and isinstance(old[-1], BaseMessage):
            return convert_to_messages([given[at]])[0]
        return edited(old[-1], given[at], name) if old else given[at]

    return [kept[at] if at in kept else changed(at) for at in range(len(given))]
