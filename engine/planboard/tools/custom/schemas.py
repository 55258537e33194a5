"""Tools that are described by a JSON Schema, as LangChain's and MCP's are."""

from urllib.parse import unquote

from ...plan.signature import Parameter, ToolSpec
from ...plan.values import Json, as_list, as_text
from ..function import readings, without_null

_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
    "null": (type(None),),
}
_DEEPEST = 8
"""How many references and unions are followed for one value. It ends a schema that refers to itself."""

Schema = dict[str, Json]


def parameters_of(schema: Schema) -> tuple[Parameter, ...]:
    """Of a union, those of each of its forms. Only what every form needs is required."""
    forms = _forms(schema, schema)
    shared = {key: schema[key] for key in ("$defs", "definitions") if key in schema}
    parameters = []
    for name in dict.fromkeys(name for form in forms for name in [*_properties(form), *_required(form)]):
        given = [_properties(form)[name] for form in forms if name in _properties(form)]
        kinds = _forms({"anyOf": given}, schema)
        described = kinds[0] if len(kinds) == 1 else {"anyOf": kinds}
        parameters.append(
            Parameter(
                name,
                required=all(name in _required(form) for form in forms),
                default=kinds[0].get("default"),
                description=as_text(kinds[0].get("description") or ""),
                schema=without_null(described) | shared,
            )
        )
    return tuple(parameters)


def is_open(schema: Schema) -> bool:
    """Whether it takes other names. A schema that lists some must say so: most servers drop a misspelt one unseen."""
    return any(
        form.get("patternProperties")
        or form.get("additionalProperties", form.get("unevaluatedProperties", not _properties(form))) is not False
        for form in _forms(schema, schema)
    )


def fit(spec: ToolSpec, args: dict[str, Json], schema: Schema | None = None) -> dict[str, Json]:
    """The arguments in the types that the schema names, where they can be read so. The tool judges the rest."""
    fitted, known = {}, {each.name: each for each in spec.parameters}
    for name, value in args.items():
        if (parameter := known.get(name)) is None:
            others = [form.get("additionalProperties") for form in _forms(schema, schema or {})]
            fitted[name] = _fitted(value, {"anyOf": others}, schema or {})
        elif value is not None or parameter.required:
            fitted[name] = _fitted(value, parameter.schema, schema or parameter.schema)
    return fitted


def _fitted(value: Json, schema: Json, root: Schema) -> Json:
    forms = _forms(schema, root)
    whole = [int(each) for each in readings(value) if isinstance(each, float) and each.is_integer()]
    for reading in [value, *whole, *readings(value)[1:]]:
        if not (takers := [form for form in forms if _takes(form, reading)]):
            continue
        if isinstance(reading, list):
            return [_fitted(each, {"anyOf": [form.get("items") for form in takers]}, root) for each in reading]
        if isinstance(reading, dict):
            return {key: _fitted(each, _field(takers, key), root) for key, each in reading.items()}
        return reading
    return value


def _takes(form: Schema, value: Json) -> bool:
    if isinstance(form.get("enum"), list):
        return any(type(each) is type(value) and each == value for each in form["enum"])
    kind = form.get("type") or ("object" if "properties" in form else "array" if "items" in form else None)
    return kind is None or type(value) in _TYPES.get(as_text(kind), ())


def _field(forms: list[Schema], key: str) -> Schema:
    named = [_properties(form)[key] for form in forms if key in _properties(form)]
    return {"anyOf": named or [form.get("additionalProperties") for form in forms]}


def _forms(schema: Json, root: Schema, depth: int = 0) -> list[Schema]:
    """The alternatives that a schema allows, each with at most one type, and no `$ref` or union at its top."""
    if not isinstance(schema, dict) or depth > _DEEPEST:
        return [{}]
    own = {key: value for key, value in schema.items() if key not in ("$ref", "allOf", "anyOf", "oneOf", "const")}
    own |= {"enum": [schema["const"]]} if "const" in schema else {}
    unions = [as_list(schema.get("anyOf")), as_list(schema.get("oneOf"))]
    unions += [[each] for each in as_list(schema.get("allOf"))]
    if "$ref" in schema:
        unions.append([_pointed_at(as_text(schema["$ref"]), root)])
    if isinstance(own.get("type"), list):
        unions.append([{"type": each} for each in own.pop("type")])
    forms = [own]
    for union in filter(None, unions):
        options = [form for each in union for form in _forms(each, root, depth + 1)]
        forms = [_merged(form, option) for form in forms for option in options]
    distinct = {as_text(form): {"type": "null"} if form.get("type") == "null" else form for form in forms}
    return sorted(distinct.values(), key=lambda form: form.get("type") == "null")


def _merged(outer: Schema, inner: Schema) -> Schema:
    both = {"properties": _properties(inner) | _properties(outer), "required": _required(outer) + _required(inner)}
    return inner | outer | {key: value for key, value in both.items() if value}


def _pointed_at(reference: str, root: Schema) -> Json:
    """None, which allows any value, for a reference that leads nowhere or out of the schema."""
    found: Json = root if reference == "#" or reference.startswith("#/") else None
    for part in unquote(reference).split("/")[1:]:
        inside = {str(at): each for at, each in enumerate(found)} if isinstance(found, list) else found
        found = inside.get(part.replace("~1", "/").replace("~0", "~")) if isinstance(inside, dict) else None
    return found


def _properties(form: Schema) -> Schema:
    return form["properties"] if isinstance(form.get("properties"), dict) else {}


def _required(form: Schema) -> list[str]:
    return [name for name in as_list(form.get("required")) if isinstance(name, str)]
