"""Tools that are described by a JSON Schema, as LangChain's and MCP's are."""

from ...plan.signature import Parameter, ToolSpec
from ...plan.values import Json
from ..function import readings, without_null

_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
}


def parameters_of(schema: dict[str, Json]) -> tuple[Parameter, ...]:
    shared = {"$defs": schema["$defs"]} if "$defs" in schema else {}
    described = {name: each if isinstance(each, dict) else {} for name, each in schema.get("properties", {}).items()}
    return tuple(
        Parameter(
            name,
            required=name in schema.get("required", ()),
            default=each.get("default"),
            description=each.get("description", ""),
            schema=without_null(each) | shared,
        )
        for name, each in described.items()
    )


def fit(spec: ToolSpec, args: dict[str, Json]) -> dict[str, Json]:
    """The arguments in the types that the schema names, where they can be read so. The tool judges the rest."""
    fitted = {}
    for name, value in args.items():
        parameter = spec.parameter(name)
        types = _TYPES.get(str(parameter.schema.get("type")), ())
        if value is not None or parameter.required:
            fitted[name] = next((each for each in readings(value) if type(each) in types), value)
    return fitted
