"""Writes `src/model/generated.ts` from the Python types. With `--check`, it fails if that file is stale.

Pydantic gives the types as JSON Schema, and json-schema-to-typescript gives that as TypeScript.
"""

# ruff: noqa: E402
import json
import subprocess
import sys
import typing
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, with_config
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema
from typing_extensions import TypedDict

typing.TypedDict = TypedDict  # pydantic reads no other on Python 3.11

from planboard.plan.view import PlanView
from planboard.run.model import commands, events, paths, records
from planboard.tools.context import Stream

TARGET = Path(__file__).parent / "src/model/generated.ts"
BANNER = """/** Generated from the Python types by `make types`. Do not edit. */

import type { Json } from "./json";"""

ROOTS: dict[str, Any] = {
    "Command": commands.Command,
    "Event": events.Event,
    "Hold": events.Hold,
    "Key": paths.Key,
    "Mark": events.Mark,
    "PlanView": PlanView,
    "RunState": events.RunState,
    "RunStatus": events.RunStatus,
    "StepRecord": records.StepRecord,
    "StepStatus": events.StepStatus,
    "Stream": Stream,
}
"""Each is exported under this name, and each class that it mentions under the class's own."""

FOLDED = ("RunState", "StepRecord")
"""An event holds some of their fields, but they have all."""


class Schemas(GenerateJsonSchema):
    def any_schema(self, schema: core_schema.AnySchema) -> JsonSchemaValue:
        return {"tsType": "Json"}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False  # each title would become a type of its own

    def tuple_schema(self, schema: core_schema.TupleSchema) -> JsonSchemaValue:
        made = super().tuple_schema(schema)
        return {("items" if key == "prefixItems" else key): value for key, value in made.items()}  # as draft 7 has it

    def sort(self, value: JsonSchemaValue, parent_key: str | None = None) -> JsonSchemaValue:
        return value


def _named(schema: Any, aliases: dict[str, Any]) -> Any:
    """The schema with each class in it as a name. Python keeps no trace of an alias, so that is told by its shape."""
    if isinstance(schema, list):
        return [_named(each, aliases) for each in schema]
    if not isinstance(schema, dict):
        return schema
    words = {key: value for key, value in schema.items() if key == "description" and isinstance(value, str)}
    names = [name for name, alias in aliases.items() if alias | words == schema] or [schema.get("$ref")]
    if names[0]:
        return words | {"tsType": names[0]}
    return {key: _named(value, aliases) for key, value in schema.items()}


def json_schema() -> JsonSchemaValue:
    roots = with_config(use_attribute_docstrings=True)(TypedDict("Roots", ROOTS))  # type: ignore[operator]
    made = TypeAdapter(roots).json_schema(ref_template="{model}", schema_generator=Schemas)
    classes = made["$defs"]
    for name in FOLDED:
        classes[name]["required"] = list(classes[name]["properties"])
    aliases = {name: schema for name, schema in made["properties"].items() if name not in classes}
    types = [
        {key: _named(value, aliases) for key, value in schema.items()} | {"title": name}
        for name, schema in sorted((classes | aliases).items())
    ]
    return {"title": "Generated", "anyOf": types}


def typescript() -> str:
    options = ["--no-additionalProperties", "--bannerComment", BANNER]
    schema = json.dumps(json_schema())
    return subprocess.run(
        ["json2ts", *options], input=schema, stdout=subprocess.PIPE, encoding="utf-8", check=True
    ).stdout


if __name__ == "__main__":
    if "--check" not in sys.argv:
        TARGET.write_text(typescript(), encoding="utf-8")
    elif TARGET.read_text(encoding="utf-8") != typescript():
        sys.exit("The canvas's types do not match the Python ones. Run 'make types' and commit the result.")
