"""The JSON Schema of an input, as callers of the server are told it."""

from ..plan.input_values import InputRule
from ..plan.values import Json

_TYPES = {"text": "string", "boolean": "boolean", "number": "number", "list": "array", "object": "object"}
# One flat object, since some models' APIs refuse a union in a tool's parameters.
_FILE = {
    "type": "object",
    "description": 'A file: "name" with "data" or "text", or a file value that this server gave.',
    "properties": {
        "name": {"type": "string", "description": "The file's name, with its extension."},
        "data": {"type": "string", "description": "Its content in base64."},
        "text": {"type": "string", "description": "Its content, if that is plain text."},
    },
    "required": ["name"],
}


def input_schema(rule: InputRule) -> dict[str, Json]:
    field, schema = rule.field, _of_kind(rule)
    if field.choices:
        types = {_TYPES[InputRule("", each, None).kind or "text"] for each in field.choices}
        chosen = {"type": types.pop() if len(types) == 1 else sorted(types), "enum": field.choices}
        schema = {"type": "array", "items": chosen} if rule.kind == "list" else chosen
    is_left_empty = rule.default == "" and (field.choices or rule.kind != "text")
    if rule.default is not None and not field.takes_files and not is_left_empty:
        schema["default"] = rule.default
    if field.label:
        schema["title"] = field.label
    if described := " ".join(filter(None, [field.help, schema.get("description")])):
        schema["description"] = described
    return schema


def _of_kind(rule: InputRule) -> dict[str, Json]:
    match rule.kind:
        case "file":
            return dict(_FILE)
        case "files":
            return {"type": "array", "items": _FILE} | ({"minItems": 1} if rule.default is None else {})
        case None | "json":
            return {"type": list(_TYPES.values()), "items": {}}
    # Some models' APIs refuse an array that has no "items".
    return {"type": _TYPES[rule.kind]} | ({"items": {}} if rule.kind == "list" else {})
