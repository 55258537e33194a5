"""Whether a value fits a JSON Schema that a user wrote. jsonschema is slow to import, so that waits for a schema."""

import time
from collections.abc import Iterator
from typing import Any

from .errors import StepError
from .patterns import is_found
from .values import Json

SCHEMA_SECONDS = 20.0

_DATA = frozenset({"const", "enum", "default", "examples"})
_BY_NAME = frozenset({"properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"})
"""Keywords whose own keys are names, and not keywords."""


def schema_refusal(schema: Json) -> str | None:
    """Why this is no JSON Schema; None if it is one."""
    import jsonschema

    try:
        draft_of(schema).check_schema(schema)
    except jsonschema.SchemaError as error:
        return error.message[:200]
    except (ValueError, OverflowError, RecursionError) as error:
        return str(error)[:200]
    return None


def allows_anything(schema: dict[str, Json]) -> bool:
    return not schema.keys() & draft_of(schema).VALIDATORS.keys()


def require_schema(schema: Json) -> None:
    if reason := schema_refusal(schema):
        raise StepError(f"The schema is not valid: {reason}.")


def misfit(schema: Json, value: Json) -> str | None:
    """Where and how the value does not fit, as in `$.age: 3 is not of type 'string'`; None if it fits."""
    import jsonschema
    import referencing.exceptions

    require_schema(schema)
    plain = _without_key_patterns(schema, value)
    validator = _bounded(draft_of(schema))(plain, registry=referencing.Registry())  # with it, `$ref` fetches no URL
    try:
        error = jsonschema.exceptions.best_match(validator.iter_errors(value))
    except (referencing.exceptions.Unresolvable, RecursionError) as failure:
        raise StepError('The schema has a "$ref" that cannot be followed within it.') from failure
    return f"{error.json_path}: {error.message[:200]}" if error else None


def draft_of(schema: Json) -> Any:
    """The validator's class for the draft that the schema names, else for the latest."""
    import jsonschema

    names_draft = isinstance(schema, dict) and isinstance(schema.get("$schema"), str)
    return jsonschema.validators.validator_for(schema if names_draft else {})


def _bounded(draft: Any) -> Any:
    """The draft with bounds on time. Its own `pattern` searches with `re`, which has none and holds up every thread."""
    import jsonschema

    deadline = time.thread_time() + SCHEMA_SECONDS

    def keep_time() -> None:
        if time.thread_time() > deadline:
            raise StepError(f"Testing the schema took over {SCHEMA_SECONDS:g} s.")

    def pattern(validator: Any, wanted: str, value: Json, schema: Json) -> Iterator[Exception]:
        keep_time()
        if isinstance(value, str) and not is_found(wanted, value):
            yield jsonschema.ValidationError(f"{value!r} does not match {wanted!r}")

    def reference(*arguments: Any) -> Any:
        keep_time()  # a few references that each name the next twice are work without end
        return draft.VALIDATORS["$ref"](*arguments)

    return jsonschema.validators.extend(draft, {"pattern": pattern, "$ref": reference})  # type: ignore[no-untyped-call]


def _without_key_patterns(schema: Json, value: Json) -> Json:
    """The same schema for this value, with each of its keys that `patternProperties` covers under `properties`.

    Three keywords search those patterns with `re`. `$schema` goes too, since it would bring the usual keywords back.
    """
    if isinstance(schema, list):
        return [_without_key_patterns(each, value) for each in schema]
    if not isinstance(schema, dict):
        return schema
    plain = {}
    for keyword, operand in schema.items():
        if keyword in _BY_NAME and isinstance(operand, dict):
            plain[keyword] = {name: _without_key_patterns(each, value) for name, each in operand.items()}
        elif keyword != "$schema":
            plain[keyword] = operand if keyword in _DATA else _without_key_patterns(operand, value)
    for pattern, inner in plain.pop("patternProperties", {}).items():
        named = plain.setdefault("properties", {})
        for key in dict.fromkeys(_keys_in(value)):
            if is_found(pattern, key):
                named[key] = {"allOf": [named[key], inner]} if key in named else inner
    return plain


def _keys_in(value: Json) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _keys_in(each)
