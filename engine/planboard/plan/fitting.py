"""Whether a value fits a JSON Schema that a user wrote. jsonschema is slow to import, so that waits for a schema."""

from collections.abc import Iterator
from typing import Any

from .errors import StepError
from .patterns import is_found
from .values import Json


def schema_fault(schema: Json) -> str | None:
    """Why this is no JSON Schema; None if it is one."""
    import jsonschema

    try:
        draft_of(schema).check_schema(schema)
    except jsonschema.SchemaError as fault:
        return fault.message[:200]
    except (ValueError, OverflowError, RecursionError) as fault:
        return str(fault)[:200]
    return None


def require_schema(schema: Json) -> None:
    if fault := schema_fault(schema):
        raise StepError(f"The schema is not valid: {fault}.")


def misfit(schema: Json, value: Json) -> str | None:
    """Where and how the value does not fit, as in `$.age: 3 is not of type 'string'`; None if it fits."""
    import jsonschema
    import referencing.exceptions

    def pattern(_: Any, expected: str, instance: Json, __: Any) -> Iterator[jsonschema.ValidationError]:
        if isinstance(instance, str) and not is_found(expected, instance):
            yield jsonschema.ValidationError(f"{instance!r} does not match {expected!r}")

    require_schema(schema)
    timed = jsonschema.validators.extend(draft_of(schema), {"pattern": pattern})  # type: ignore[no-untyped-call]
    validator = timed(schema, registry=referencing.Registry())  # an empty registry keeps `$ref` from fetching a URL
    try:
        error = jsonschema.exceptions.best_match(validator.iter_errors(value))
    except (referencing.exceptions.Unresolvable, RecursionError) as fault:
        raise StepError('The schema has a "$ref" that cannot be followed within it.') from fault
    return f"{error.json_path}: {error.message[:200]}" if error else None


def draft_of(schema: Json) -> Any:
    """The validator's class for the draft that the schema names, else for the latest."""
    import jsonschema

    names_draft = isinstance(schema, dict) and isinstance(schema.get("$schema"), str)
    return jsonschema.validators.validator_for(schema if names_draft else {})
