"""The number, or the list of choices, that a text spells."""

import re
from decimal import Decimal

from .values import Json, structured

_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d{1,4})?")


def as_number(value: Json) -> Decimal | None:
    """The number that the value is, or that its whole text spells."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    text = str(value).strip()
    return Decimal(text) if _NUMBER.fullmatch(text) else None


def as_choices(value: Json) -> Json:
    """Text that lists some choices, as JSON or with commas, as that list. Any other value stays as it is."""
    if not isinstance(value, str):
        return value
    held = structured(value)
    return held if isinstance(held, list) else list(filter(None, map(str.strip, re.split(r"[,，、\n]", value))))
