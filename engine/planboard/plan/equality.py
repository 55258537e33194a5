"""When a condition takes two values for the same."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

from .spelling import as_number
from .values import Json, in_text

_PADDED = re.compile(r"0\d")


def compared_number(value: Json) -> Decimal | None:
    """The number that a condition takes the value for. Text with an exponent, such as `12E3`, is a code."""
    return None if isinstance(value, str) and "e" in value.lower() else as_number(value)


def composed(value: Json) -> str:
    """The value's text with each accent joined to its letter, since "é" can be stored in two ways."""
    return unicodedata.normalize("NFC", in_text(value))


def same_text(left: Json, right: Json) -> bool:
    return composed(left).strip() == composed(right).strip()


def same(left: Json, right: Json) -> bool:
    """Whether the `equals` condition holds."""
    if same_text(left, right):
        return True
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(each, right[key]) for key, each in left.items())
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    if all(isinstance(each, str) for each in (left, right)) and any(
        _PADDED.match(each.strip()) for each in (left, right)
    ):
        return False  # "007" and "7" are two ids
    number = compared_number(left)
    return number is not None and number == compared_number(right)


def unequal_parts(left: Json, right: Json) -> tuple[str, Json, Json]:
    """The path, such as `[3].total`, to the innermost first parts that are not the same, and those parts."""
    parts: Iterable[tuple[str, Json, Json]] = ()
    if isinstance(left, dict) and isinstance(right, dict) and left.keys() == right.keys():
        parts = ((f".{key}", each, right[key]) for key, each in left.items())
    elif isinstance(left, list) and isinstance(right, list):
        parts = ((f"[{at}]", *pair) for at, pair in enumerate(zip(left, right, strict=False)))
    for place, one, other in parts:
        if not same(one, other):
            path, one, other = unequal_parts(one, other)
            return place + path, one, other
    return "", left, right
