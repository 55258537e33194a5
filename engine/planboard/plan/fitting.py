"""Whether a value fits a JSON Schema that a user wrote. jsonschema is slow to import, so that waits for a schema."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, partial
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from .errors import StepError
from .patterns import is_found
from .values import Json

_is_users_schema = ContextVar("is_users_schema", default=False)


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

    require_schema(schema)
    _limit_regular_expressions()
    validator = draft_of(schema)(schema, registry=referencing.Registry())  # with it, `$ref` fetches no URL
    token = _is_users_schema.set(True)
    try:
        error = jsonschema.exceptions.best_match(validator.iter_errors(value))
    except (referencing.exceptions.Unresolvable, RecursionError) as fault:
        raise StepError('The schema has a "$ref" that cannot be followed within it.') from fault
    finally:
        _is_users_schema.reset(token)
    return f"{error.json_path}: {error.message[:200]}" if error else None


def draft_of(schema: Json) -> Any:
    """The validator's class for the draft that the schema names, else for the latest."""
    import jsonschema

    names_draft = isinstance(schema, dict) and isinstance(schema.get("$schema"), str)
    return jsonschema.validators.validator_for(schema if names_draft else {})


@cache
def _limit_regular_expressions() -> None:
    """jsonschema has no hook for these, and four keywords search with `re`, which holds up every thread."""
    for name in ("_keywords", "_legacy_keywords", "_utils"):
        module = vars(import_module(f"jsonschema.{name}"))
        module["re"] = SimpleNamespace(search=partial(_search, module["re"].search))


def _search(usual: Callable[[str, str], object], pattern: str, text: str) -> object:
    """Whatever else uses jsonschema in this process, such as an export's copy of this module, is left as it was."""
    return is_found(pattern, text) if _is_users_schema.get() else usual(pattern, text)
