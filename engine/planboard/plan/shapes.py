"""The fields that each name is known to have: from schemas, from steps that pass a value on, and from a run."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import islice
from typing import NamedTuple, TypeAlias

from .files import is_file
from .keywords import ALL
from .model import ITEM, Step
from .parts import Followed, inside
from .references import Names, Reference
from .signature import ToolSpec
from .structure import Structure
from .values import Json, as_list, structured

FieldPath: TypeAlias = tuple[str | None, ...]
"""Keys from the top of a value. None stands for any item of a list."""

_DEPTH = 6
_KEYS_SEEN = 60
_ITEMS_SEEN = 3
_LONGEST_CHAIN = 20
_INDEX = re.compile(r"\.\d+(?![A-Za-z_])|[\[［] ?-?\d+ ?[\]］]")
_OPENING = re.compile(r"\$ref|(any|one|all)Of|if|(additional|pattern|unevaluated)Properties|dependen.*|prefixItems")
"""Keywords that allow or describe more than `properties` and `items` do."""
_KINDS = {"string": "text", "boolean": "true or false", "array": "list", "integer": "whole number"}


@dataclass(frozen=True)
class ValueShape:
    fields: Mapping[str, "ValueShape"] = field(default_factory=dict)
    item: "ValueShape | None" = None
    origins: frozenset[tuple[str, FieldPath]] = frozenset()
    """Each step whose schema describes this value, with the place in that schema."""
    note: str = ""
    sample: Json = None
    """Its value in the run, unless that has parts."""
    is_closed: bool = False
    """Whether it is meant to have no other fields."""

    def __or__(self, other: "ValueShape") -> "ValueShape":
        if self is other:
            return self
        fields = {
            key: self.fields.get(key, UNKNOWN) | other.fields.get(key, UNKNOWN) for key in (*self.fields, *other.fields)
        }
        item = (self.item or UNKNOWN) | (other.item or UNKNOWN) if self.item or other.item else None
        sample = other.sample if self.sample is None else self.sample
        is_closed = self.is_closed and other.is_closed
        return ValueShape(fields, item, self.origins | other.origins, self.note or other.note, sample, is_closed)

    def with_seen(self, seen: "ValueShape") -> "ValueShape":
        """A run may be of an earlier plan, so it adds no field to a shape that is closed."""
        added = {} if self.is_closed else seen.fields
        own = {key: each.with_seen(seen.fields.get(key, UNKNOWN)) for key, each in self.fields.items()}
        item = self.item.with_seen(seen.item or UNKNOWN) if self.item else seen.item
        fields = own | {key: each for key, each in added.items() if key not in own}
        return replace(self, fields=fields, item=item, sample=self.sample if seen.sample is None else seen.sample)


UNKNOWN = ValueShape()


class ReferencePart(NamedTuple):
    """One `.key` or `[0]` of a reference, and where it stands in the text."""

    holder: ValueShape
    key: str | None
    shape: ValueShape
    start: int
    end: int


def either(shapes: Iterable[ValueShape]) -> ValueShape:
    return reduce(ValueShape.__or__, list(shapes) or [UNKNOWN])


def reply_schema(tool: ToolSpec | None, step: Step) -> Json:
    """The schema that a model's reply must fit, as it is written."""
    is_asked = tool and tool.origin == "built-in" and any(each.name == "schema" for each in tool.parameters)
    return tool.name_arguments(step.args).get("schema") if tool and is_asked else None


def of_schema(schema: Json, step: str, path: FieldPath = ()) -> ValueShape:
    if not isinstance(schema, dict):
        return UNKNOWN
    described = schema["properties"] if isinstance(schema.get("properties"), dict) else {}
    named = [*described, *(each for each in as_list(schema.get("required")) if isinstance(each, str))]
    kind = schema["type"] if isinstance(schema.get("type"), str) else ""
    return ValueShape(
        {key: of_schema(described.get(key), step, (*path, key)) for key in named},
        of_schema(schema["items"], step, (*path, None)) if "items" in schema else None,
        frozenset({(step, path)}),
        str(schema.get("description") or _KINDS.get(kind, kind)),
        is_closed=bool(named) and not any(_OPENING.fullmatch(key) and each for key, each in schema.items()),
    )


def of_value(value: Json, depth: int = _DEPTH) -> ValueShape:
    held = structured(value)
    if not depth or is_file(held):
        return UNKNOWN
    if isinstance(held, dict):
        return ValueShape({key: of_value(each, depth - 1) for key, each in islice(held.items(), _KEYS_SEEN)})
    if isinstance(held, list):
        return ValueShape(item=either(of_value(each, depth - 1) for each in held[:_ITEMS_SEEN]))
    return ValueShape(sample=held)


def as_renamed(value: Json, then: ValueShape, now: ValueShape) -> Json:
    """A value of the earlier shape, with its fields under their names of now: new ones in the place of like ones."""
    held = structured(value)
    if isinstance(held, list) and then.item and now.item:
        renamed: Json = [as_renamed(each, then.item, now.item) for each in held]
    elif isinstance(held, dict) and then.fields and now.fields:
        pairs = zip(then.fields, now.fields, strict=False)
        gone = ((old, new) for old, new in pairs if old not in now.fields and new not in {*then.fields, *held})
        names = {old: new for old, new in gone if then.origins and then.fields[old].note == now.fields[new].note}
        renamed = {}
        for key in map(str, held):
            new = names.get(key, key)
            renamed[new] = as_renamed(held[key], then.fields.get(key, UNKNOWN), now.fields.get(new, UNKNOWN))
    else:
        return value
    return value if renamed == held else renamed


def path_start(text: str, reference: Reference) -> int:
    path = reference.path
    return text.rindex(path, reference.start, reference.end) if reference.braced else reference.end - len(path)


def parts_of(text: str, reference: Reference, shape: ValueShape) -> Iterator[ReferencePart]:
    """The reference's parts, as far as the shape of its name knows them."""
    path, every_lap = reference.path, reference.all_at
    at = path_start(text, reference)
    end = at + len(path) if reference.braced else len(text)
    stop = end if every_lap is None else at + every_lap
    while True:
        if at == stop < end:
            at, stop, shape = at + len(ALL), end, ValueShape(item=shape)
            yield ReferencePart(UNKNOWN, None, shape, at - len(ALL), at)
        if shape.item and (index := _INDEX.match(text, at, stop)):
            part = ReferencePart(shape, None, shape.item, at, index.end())
        elif found := key_at(shape.fields, text[:stop], at, whole=reference.braced):
            part = ReferencePart(shape, found.value, shape.fields[found.value], at, found.end)
        else:
            return
        yield part
        at, shape = part.end, part.shape
        if at == end:
            return


class Shapes:
    """Those of one plan or group. `seen` has a run's outputs by steps' whole names, and its inputs."""

    def __init__(
        self,
        structure: Structure,
        seen: Mapping[str, Json] | None = None,
        prefix: str = "",
        around: Callable[[str], ValueShape] | None = None,
    ) -> None:
        self.structure = structure
        self.prefix = prefix
        self._seen = seen or {}
        self._around = around
        self._outputs: dict[str, ValueShape] = {}
        self._groups: dict[str, Shapes] = {}
        self._chain = 0

    def named(self, name: str, reader: Step | None) -> ValueShape:
        structure = self.structure
        if name == ITEM and reader and reader.for_each:
            return self._written(reader.for_each, structure.names, None).item or UNKNOWN
        if makers := [name] if name in structure.steps else structure.writers.get(name):
            made = either(self._output(structure.steps[each]) for each in makers)
            return made | UNKNOWN if name in structure.plan.inputs else made
        if self._around:
            return self._around(name)
        return of_value(self._seen.get(name, structure.plan.inputs.get(name)))

    def inside(self, group: str) -> "Shapes":
        if group not in self._groups:
            inner, step = self.structure.groups[group], self.structure.steps[group]
            self._groups[group] = Shapes(
                inner, self._seen, f"{self.prefix}{group}/", lambda name: self.named(name, step)
            )
        return self._groups[group]

    def around(self, name: str) -> "Shapes":
        """Those of the group that holds a step such as `outer/inner`."""
        return reduce(Shapes.inside, name.split("/")[:-1], self)

    def _output(self, step: Step) -> ValueShape:
        """A value that goes round a loop, or down a very long chain of steps, is not followed to its end."""
        if step.id not in self._outputs and self._chain < _LONGEST_CHAIN:
            self._outputs[step.id] = UNKNOWN
            self._chain += 1
            promised = ValueShape(item=self._promised(step)) if step.for_each else self._promised(step)
            self._chain -= 1
            name = self.prefix + step.id
            self._outputs[step.id] = promised.with_seen(of_value(self._seen[name])) if name in self._seen else promised
        return self._outputs.get(step.id, UNKNOWN)

    def _promised(self, step: Step) -> ValueShape:
        if step.id in self.structure.groups:
            return self.inside(step.id)._result()
        tool = self.structure.catalog.find(step.tool)
        if tool and tool.is_built_in("text"):
            return self._written(tool.name_arguments(step.args).get("value"), self.structure.names_at(step), step)
        return of_schema(reply_schema(tool, step), self.prefix + step.id)

    def _result(self) -> ValueShape:
        structure = self.structure
        if structure.plan.result is not None:
            return self._written(structure.plan.result, structure.names, None)
        return either(self._output(step) for step in structure.plan.steps if structure.is_last(step.id))

    def _written(self, value: Json, names: Names, reader: Step | None) -> ValueShape:
        if isinstance(value, dict):
            return ValueShape({key: self._written(each, names, reader) for key, each in value.items()}, is_closed=True)
        if isinstance(value, list):
            return ValueShape(item=either(self._written(each, names, reader) for each in value))
        if not (reference := names.sole(value)):
            return UNKNOWN
        shape = self.named(reference.name, reader)
        parts = list(parts_of(value, reference, shape))
        if sum(each.end - each.start for each in parts) < len(reference.path):
            return UNKNOWN
        return parts[-1].shape if parts else shape


def key_at(keys: Iterable[str], path: str, at: int, *, whole: bool) -> Followed | None:
    """Which of a mapping's keys the part at that place names."""
    if path[at : at + 1] not in (".", "．", "[", "［"):
        return None
    return inside({key: key for key in keys}, path, at, whole=whole)
