"""Values as a person types them in the debugger."""

import json
import re
from decimal import Decimal
from typing import TypedDict

from ..plan.errors import InputError
from ..plan.values import Json
from ..run.inputs import plain_json

_LONG_NUMBER = re.compile(r"(?<=[\[ ])-?[0-9]{16,21}(?=[,\]}])")


class Typed(TypedDict):
    text: str
    is_json: bool


def value_of(typed: Typed, subject: str, before: Json = None) -> Json:
    """A browser rounds a long number, such as an id. One of `before` that was left as shown gets its digits back."""
    exact = {int(Decimal(repr(float(each)))): int(each) for each in _LONG_NUMBER.findall(json.dumps([before]))}
    try:
        text = typed["text"]
        value = json.loads(text, parse_int=lambda each: exact.get(int(each), int(each))) if typed["is_json"] else text
    except json.JSONDecodeError as error:
        raise InputError(
            f"{subject} is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}. "
            "Mend it, or switch to Text."
        ) from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{subject} is nested too deeply, or has too long a number.") from error
    return plain_json(value, subject)


def corrected(args: dict[str, Json], changes: dict[str, Typed]) -> dict[str, Json]:
    return args | {name: value_of(typed, f'The argument "{name}"', args.get(name)) for name, typed in changes.items()}
