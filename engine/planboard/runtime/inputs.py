"""A run's inputs: from typed text to values, and from what was given to all that the plan declares."""

from collections.abc import Mapping

from ..plan.errors import InputError
from ..plan.model import Document, Plan
from ..plan.problems import did_you_mean
from ..plan.read import read_plan
from ..plan.values import Json, as_number, json_or_text, quote
from .given import with_defaults

_KINDS = {bool: "true or false", int: "a number", float: "a number", list: "a JSON list", dict: "a JSON object"}


def parse_inputs(document: Document, typed: Mapping[str, str]) -> dict[str, Json]:
    """Text stays text, unless the input's default has another type."""
    defaults = read_plan(document)[0].inputs
    return {name: _parse(name, text, defaults.get(name)) for name, text in typed.items()}


def _parse(name: str, text: str, default: Json) -> Json:
    kind = _KINDS.get(type(default))
    if kind is None:
        return text
    value = json_or_text(text.lower() if isinstance(default, bool) else text)
    if kind == "a number" and isinstance(value, str) and (number := as_number(value)) is not None:
        value = json_or_text(str(number))  # such as "+5" or ".5"
    if _KINDS.get(type(value)) != kind:
        raise InputError(f'The input "{name}" must be {kind}, like its default {quote(default)}, but is {quote(text)}.')
    return value


def complete_inputs(plan: Plan, given: Mapping[str, Json]) -> dict[str, Json]:
    return with_defaults(plan.inputs, given, did_you_mean)
