"""Whether the schema that a model's reply must fit is one that a reply can be held to."""

import json
from collections.abc import Iterator
from functools import lru_cache

from ..json_schema import allows_anything, schema_refusal
from ..model import Step
from ..problems import KeyPath, Problem
from ..references import Names
from ..values import Json, quote, structured, unfenced
from .subject import error

_ADVICE = 'Write it as {"type": "object", "properties": {...}}, and say in the prompt what the reply should hold.'


def schema_problems(step: Step, written: Json, names: Names, path: KeyPath) -> Iterator[Problem]:
    if any(names.references(written)):  # only the run knows what it comes to, unless it starts as prose
        is_prose = isinstance(written, str) and not unfenced(written).startswith(("{", "#", "＃"))
        reason = _refusal(json.dumps(written)) if is_prose else None
    else:
        reason = None if written is None else _refusal(json.dumps(structured(written)))
    if reason:
        yield error("schema", f"The schema of {step.id} {reason}", step, path)


@lru_cache(maxsize=4096)
def _refusal(spelled: str) -> str | None:
    schema = json.loads(spelled)
    if not isinstance(schema, dict):
        return f"is {quote(schema)}, which is no JSON Schema. {_ADVICE}"
    if reason := schema_refusal(schema):
        return f"is not valid: {reason}. Correct it."
    if schema and allows_anything(schema):
        return f"allows anything. {_ADVICE}"
    if (field := next(_empty_choices(schema, "reply"), None)) is not None:
        return f"has no choices for {quote(field)}, so no reply can fit. List them, or choose another type."
    return None


def _empty_choices(schema: Json, name: str) -> Iterator[str]:
    if isinstance(schema, dict):
        if schema.get("enum") == []:
            yield name
        for key, inner in [*schema.get("properties", {}).items(), (name, schema.get("items"))]:
            yield from _empty_choices(inner, key)
