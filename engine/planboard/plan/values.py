"""JSON values: how they are written as text, read from it, and measured."""

import json
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeAlias

from .limits import NESTING

Json: TypeAlias = Any
"""None, bool, int, float, str, or a list or str-keyed dict of these."""

NOTHING_FOUND = "Nothing was found."
"""What a search gives when it finds nothing."""

_FENCE = re.compile(r"(`{3,}+|~{3,}+)(?:[ \t]*+[\w+-]*+[ \t\r]*+\n|(?i:json)(?=[ {\[]))?(.*)\1", re.DOTALL)


def as_text(value: Json) -> str:
    """The value written out: text as it is, and anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(_drop_point_zero(value), ensure_ascii=False)


def in_text(value: Json) -> str:
    """The value as it stands inside a longer text, where null is nothing."""
    return "" if value is None else as_text(value)


def unfenced(text: str) -> str:
    """The text without the white space and the one code fence around it."""
    text = text.strip().removeprefix("\ufeff").lstrip()
    fenced = _FENCE.fullmatch(text)
    return fenced[2].strip() if fenced else text


def structured(value: Json) -> Json:
    """The object or list that a text is as JSON, bare or in one code fence. Any other value stays as it is."""
    held = _held_in(value) if isinstance(value, str) else None
    return value if held is None else held


@lru_cache(maxsize=4)  # each item of a for_each may read a part of the same long text
def _held_in(text: str) -> Json:
    text = unfenced(text)
    if not text.startswith(("{", "[")):
        return None
    try:
        held = json.loads(text, strict=False)  # models put raw line breaks in strings
        json.dumps(held, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        return None
    return None if deeper_than(held, NESTING) else held


def deeper_than(value: Json, depth: int) -> bool:
    if not isinstance(value, list | dict):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(deeper_than(each, depth - 1) for each in inner)


def as_list(value: Json) -> list[Json]:
    """A key that holds nothing, one value or several, as a list."""
    return [] if value is None else value if isinstance(value, list) else [value]


def map_text(value: Json, change: Callable[[str], Json]) -> Json:
    """The value with each text in it changed, at any depth. Keys stay."""
    if isinstance(value, list):
        return [map_text(each, change) for each in value]
    if isinstance(value, dict):
        return {key: map_text(each, change) for key, each in value.items()}
    return change(value) if isinstance(value, str) else value


def _drop_point_zero(value: Json) -> Json:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return int(value)
    if isinstance(value, list):
        return [_drop_point_zero(each) for each in value]
    if isinstance(value, dict):
        return {key: _drop_point_zero(each) for key, each in value.items()}
    return value


def quote(value: Json, width: int = 60) -> str:
    """The value on one short line, for a message."""
    shown = json.dumps(value[: width + 1], ensure_ascii=False) if isinstance(value, str) else as_text(value)
    return shown if len(shown) <= width else shown[: width - 1] + "…"


def is_empty(value: Json) -> bool:
    """Whether the `empty` condition holds."""
    value = structured(value)
    return not value.replace("\u200b", "").strip() if isinstance(value, str) else value in (None, [], {})


def size_of(value: Json, enough: int) -> int:
    """About how many characters the value takes as JSON. Counting stops once it is past `enough`."""
    size, unseen = 0, [value]
    while unseen and size <= enough:
        each = unseen.pop()
        size += len(each) + 2 if isinstance(each, str) else 4
        if isinstance(each, list | dict):
            unseen += [*each, *each.values()] if isinstance(each, dict) else each
    return size


def json_or_text(text: str) -> Json:
    """What a person typed: JSON if it is that, else the text itself."""
    try:
        value = json.loads(text)
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        return text
    return value


def identical(left: Json, right: Json) -> bool:
    """Stricter than `==`, for which 1 is true."""
    return left is right or (left == right and as_text([left]) == as_text([right]))
