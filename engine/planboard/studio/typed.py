"""Values as a person types them in the debugger."""

import json

from typing_extensions import TypedDict

from ..plan.errors import InputError
from ..plan.values import Json
from ..runtime.given import plain_json


class Typed(TypedDict):
    text: str
    is_json: bool


def value_of(typed: Typed, subject: str) -> Json:
    try:
        value = json.loads(typed["text"]) if typed["is_json"] else typed["text"]
    except json.JSONDecodeError as error:
        raise InputError(
            f"{subject} is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}. "
            "Mend it, or switch to Text."
        ) from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{subject} is nested too deeply, or has too long a number.") from error
    return plain_json(value, subject)


def corrected(args: dict[str, Json], changes: dict[str, Typed]) -> dict[str, Json]:
    return args | {name: value_of(typed, f'The argument "{name}"') for name, typed in changes.items()}
