"""A run's inputs: from typed text to values, and from what was given to all that the plan declares."""

import json
from collections.abc import Mapping

from ..plan import limits
from ..plan.errors import InputError
from ..plan.model import Document, Plan
from ..plan.problems import did_you_mean
from ..plan.read import read_plan
from ..plan.values import Json, as_number, json_or_text, quote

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
    for name in given:
        if name not in plan.inputs:
            advice = did_you_mean(name, plan.inputs) or f" Its inputs: {', '.join(plan.inputs) or 'none'}."
            raise InputError(f"The plan has no input {quote(name)}.{advice}")
    inputs = {**plan.inputs, **given}
    if missing := [name for name, value in inputs.items() if value is None]:
        raise InputError(f"The plan needs a value for {', '.join(map(quote, missing))}.")
    return {name: plain_json(value, f'The input "{name}"') for name, value in inputs.items()}


def plain_json(value: Json, subject: str) -> Json:
    """A copy as it will be read back from the journal."""
    try:
        text = json.dumps(value, allow_nan=False, ensure_ascii=False)
        size = len(text.encode())
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{subject} is not a JSON value: {error}.") from error
    if size > limits.EVIDENCE_BYTES:
        raise InputError(f"{subject} is over the limit of {limits.EVIDENCE_BYTES:,} bytes.")
    return json.loads(text)
