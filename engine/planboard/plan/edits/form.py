"""Edits of a plan's `form`."""

from collections.abc import Mapping
from contextlib import suppress

from ..errors import InputError
from ..form import CHOOSING_TYPES, FIELD_KEYS, InputField, read_field, read_form
from ..input_values import InputRule
from ..spelling import as_choices
from ..values import Json, quote
from .draft import WorkingCopy, put


def set_field(draft: WorkingCopy, name: str, key: str, value: Json = None) -> None:
    """The default and the choices follow a new type, and go if they cannot. Choices may be text with commas."""

    def refuse(message: str, _: str) -> None:
        raise InputError(message)

    inputs, raw = draft.mapping("inputs"), draft.mapping("form").get(name)
    if name not in inputs:
        raise InputError(f"The plan has no input {quote(name)}.")
    if key not in FIELD_KEYS:
        raise InputError(f"{quote(key)} is not a key of a form. The keys are {', '.join(FIELD_KEYS)}.")
    value = as_choices(value) if key == "choices" else value
    value = None if value in ("", []) else value
    read_field({key: value}, refuse)
    raw = put(raw if isinstance(raw, dict) else {}, key, value, FIELD_KEYS)
    if key in ("type", "choices") and isinstance(raw.get("choices"), list):
        kind: Json = raw.get("type") or ("number" if type(inputs[name]) in (int, float) else None)
        try:
            rule = InputRule(name, None, InputField(None if kind == "list" else kind))
            choices = list(dict.fromkeys(map(rule.read, raw["choices"]))) if kind in CHOOSING_TYPES else None
        except InputError:
            if key == "choices":
                raise
            choices = None
        raw = put(raw, "choices", choices)
    draft.set("form", put(draft.mapping("form"), name, raw or None) or None)
    if (key, value) == ("type", "files") and draft.document.get("chat") and not isinstance(inputs[name], list):
        draft.set("inputs", {**inputs, name: []})  # most messages have no attachment
    elif key == "type" and inputs[name] is not None:
        draft.set("inputs", {**inputs, name: _converted(name, inputs[name], value)})


def typed_default(draft: WorkingCopy, name: str, default: Json) -> Json:
    """A default as the input's form reads it. One that does not fit stays, and is a problem to see."""
    field = read_form(draft.mapping("form")).get(name)
    if field and field.is_binding and not field.takes_files and default is not None:
        with suppress(InputError):
            return InputRule(name, default, field).read(default)
    return default


def add_fields(draft: WorkingCopy, fields: Mapping[str, Json]) -> None:
    if fields:
        draft.set("form", {**draft.mapping("form"), **fields})


def _converted(name: str, default: Json, kind: Json) -> Json:
    with suppress(InputError):
        return InputRule(name, default, InputField(kind)).read(default) if kind else default
    return None
