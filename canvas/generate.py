"""Writes `src/model/generated.ts` from the Python types. With `--check`, it fails if that file is stale.

Pydantic gives the types as JSON Schema, and json-schema-to-typescript gives that as TypeScript.
"""

import itertools
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, Literal, Union, get_type_hints

from pydantic import TypeAdapter, with_config
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema
from typing_extensions import TypedDict

from planboard.export.report.document import ReportData
from planboard.plan.edits import OPERATIONS
from planboard.plan.messages import fields_of
from planboard.run.inspect.view import GraphClick, RunData, ValueView
from planboard.run.model import commands, events, paths, records
from planboard.studio import messages, texts
from planboard.studio.exchange import INTENTIONS, PARTS
from planboard.studio.sources import RunSources
from planboard.tools.context import Stream

TARGET = Path(__file__).parent / "src/model/generated.ts"
BANNER = """/** Generated from the Python types by `make types`. Do not edit. */

import type { Json } from "./json";"""
_numbers = itertools.count()


def _shape(name: str, fields: dict[str, Any]) -> Any:
    return TypedDict(name, fields)  # type: ignore[operator]


def _inline(fields: dict[str, Any]) -> Any:
    """A shape that is written out where it is used."""
    return _shape(f"_{next(_numbers)}", fields)


def _fields(handler: Any) -> dict[str, Any]:
    return get_type_hints(fields_of(handler), include_extras=True)


def _returned(function: Any) -> Any:
    return get_type_hints(function, include_extras=True).get("return", Any)


_EDITS = [_inline({"op": Literal[op], **_fields(function)}) for op, function in OPERATIONS.items()]
_INTENTIONS = {
    name: _inline({"fields": _inline(_fields(handler)), "reply": _returned(handler)})
    for name, handler in INTENTIONS.items()
}
ROOTS: dict[str, Any] = {
    "Command": commands.Command,
    "Drawing": messages.Drawing,
    "Edit": Union[*_EDITS],
    "Event": events.Event,
    "GraphClick": GraphClick,
    "Hold": events.Hold,
    "Hunk": texts.Hunk,
    "Intentions": _shape("Intentions", _INTENTIONS),
    "Key": paths.Key,
    "Mail": messages.Mail,
    "Mark": events.Mark,
    "Parts": _shape("Parts", {name: _returned(part.value) for name, part in PARTS.items()}),
    "ReportData": ReportData,
    "RunData": RunData,
    "RunSources": RunSources,
    "RunState": events.RunState,
    "RunStatus": events.RunStatus,
    "StepRecord": records.StepRecord,
    "StepStatus": events.StepStatus,
    "Stream": Stream,
    "Update": messages.Update,
    "ValueView": ValueView,
}
"""Each is exported under this name, and each class that it mentions under the class's own."""

FOLDED = ("RunState", "StepRecord")
"""An event holds some of their fields, but they have all."""


class Schemas(GenerateJsonSchema):
    def any_schema(self, schema: core_schema.AnySchema) -> JsonSchemaValue:
        return {"tsType": "Json"}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False  # each title would become a type of its own

    def field_is_required(self, field: Any, total: bool) -> bool:
        """A dataclass is sent with all its fields, whether or not they have defaults."""
        return field["type"] == "dataclass-field" or super().field_is_required(field, total)

    def typed_dict_schema(self, schema: core_schema.TypedDictSchema) -> JsonSchemaValue:
        """TypeScript's `{}` would take any fields."""
        return super().typed_dict_schema(schema) if schema["fields"] else {"tsType": "Record<string, never>"}

    def tuple_schema(self, schema: core_schema.TupleSchema) -> JsonSchemaValue:
        made = super().tuple_schema(schema)
        return {("items" if key == "prefixItems" else key): value for key, value in made.items()}  # as draft 7 has it

    def sort(self, value: JsonSchemaValue, parent_key: str | None = None) -> JsonSchemaValue:
        return value  # fields keep the order of their class


def json_schema() -> JsonSchemaValue:
    roots = with_config(use_attribute_docstrings=True)(_shape("Roots", ROOTS))
    made = TypeAdapter(roots).json_schema(ref_template="{model}", schema_generator=Schemas)
    aliases = {name: schema for name, schema in made["properties"].items() if "$ref" not in schema}
    types = made["$defs"] | aliases | {"ChangedParts": {"tsType": "Partial<Parts>"}}
    for name in FOLDED:
        types[name]["required"] = [key for key in types[name]["properties"] if key not in ("budget", "spent")]
    if twins := [name for name in types if "__" in name]:
        sys.exit(f"Two classes share a name: {', '.join(twins)}.")

    def within(schema: JsonSchemaValue) -> JsonSchemaValue:
        return {key: named(value) for key, value in schema.items() if key != "title" or not isinstance(value, str)}

    def named(schema: Any) -> Any:
        """With each class as its name. Python keeps no trace of an alias, so that is told by its shape."""
        if not isinstance(schema, dict):
            return list(map(named, schema)) if isinstance(schema, list) else schema
        words = {key: value for key, value in schema.items() if key == "description" and isinstance(value, str)}
        name = next((name for name, alias in aliases.items() if alias | words == schema), schema.get("$ref"))
        if name is None:
            return within(schema)
        return within(types[name]) if name.startswith("_") else words | {"tsType": name}

    exported = [within(types[name]) | {"title": name} for name in sorted(types) if not name.startswith("_")]
    return {"title": "Generated", "anyOf": exported}


def typescript() -> str:
    options = ["--no-additionalProperties", "--bannerComment", BANNER]
    schema = json.dumps(json_schema())
    made = subprocess.run(["json2ts", *options], input=schema, stdout=subprocess.PIPE, encoding="utf-8", check=True)
    # Unlike an interface, a type may stand where JSON is wanted.
    return re.sub(r"^export interface (\w+) ", r"export type \1 = ", made.stdout, flags=re.MULTILINE)


if __name__ == "__main__":
    if "--check" not in sys.argv:
        TARGET.write_text(typescript(), encoding="utf-8")
    elif TARGET.read_text(encoding="utf-8") != typescript():
        sys.exit("The canvas's types do not match the Python ones. Run 'make types' and commit the result.")
