"""Renaming a field of a step's schema, with the references to it."""

import re
from dataclasses import dataclass
from functools import partial

from ..errors import InputError
from ..model import GROUP_KEYS, Document, Step
from ..references import Names
from ..shapes import FieldPath, Shapes, key_at, of_schema, parts_of
from ..values import Json, as_list, map_text, quote
from .arguments import set_argument
from .draft import RawStep, WorkingCopy, id_of, put
from .frames import entered, leave
from .rewriting import in_arguments, in_conditions

_PLAIN_KEY = re.compile(r"[^\W\d]\w*(?:-\w+)*")
UNSPELLABLE = re.compile('["#＃{}｛｝\n]')


def spelled_key(key: str) -> str:
    return f".{key}" if _PLAIN_KEY.fullmatch(key) else f'["{key}"]'


def rename_field(draft: WorkingCopy, of: str, path: list[str | None], to: str) -> None:
    """`of` is a step such as `outer/inner`, and `path` leads to a field of its schema, with null for a list's items."""
    if not path or (old := path[-1]) is None:
        raise InputError("Name the field to rename.")
    if not to.strip() or UNSPELLABLE.search(to):
        raise InputError('A field needs a name, with no #, " or braces in it.')
    if to != old:
        renaming = _Renaming((of, tuple(path[:-1])), old, to)
        draft.document = renaming.in_plan(draft.document, Shapes(draft.structure))
        _rename_in_schema(draft, of, tuple(path), to)


def _rename_in_schema(draft: WorkingCopy, name: str, path: FieldPath, to: str) -> None:
    step_id, _, rest = name.partition("/")
    if rest:
        _rename_in_schema(inner := entered(draft, step_id), rest, path, to)
        leave(draft, step_id, inner)
        return
    step = draft.step(step_id)
    schema = tool.name_arguments(step.get("args")).get("schema") if (tool := draft.tool_of(step)) else None
    set_argument(draft, step_id, "schema", _with_name(schema, path, to))


def _with_name(schema: Json, path: FieldPath, to: str) -> Json:
    key, shape = path[0], of_schema(schema, "")
    if not (shape.item if key is None else key in shape.fields):
        raise InputError(f"The schema has no field {quote(path[-1])}.")
    if key is None:
        return schema | {"items": _with_name(schema["items"], path[1:], to)}
    described = schema["properties"] if isinstance(schema.get("properties"), dict) else {}
    if path[1:]:
        return schema | {"properties": described | {key: _with_name(described.get(key), path[1:], to)}}
    if to in shape.fields:
        raise InputError(f"There is already a field named {quote(to)}.")
    if key in described:
        schema = schema | {"properties": {to if each == key else each: value for each, value in described.items()}}
    if key in (required := as_list(schema.get("required"))):
        schema = schema | {"required": [to if each == key else each for each in required]}
    return schema


@dataclass(frozen=True)
class _Renaming:
    origin: tuple[str, FieldPath]
    """Of the object that has the field."""
    old: str
    new: str

    def in_plan(self, plan: Document, shapes: Shapes) -> Document:
        steps = shapes.structure.steps
        if written := plan.get("steps"):
            changed = [
                self._in_step(each, step, shapes) if (step := steps.get(id_of(each) or "")) else each
                for each in written
            ]
            plan = put(plan, "steps", changed)
        if plan.get("result") is None:
            return plan
        return put(
            plan, "result", map_text(plan["result"], partial(self._in_text, shapes, shapes.structure.names, None))
        )

    def _in_step(self, written: RawStep, step: Step, shapes: Shapes) -> RawStep:
        structure = shapes.structure
        if step.id in structure.groups:
            inner = self.in_plan(written, shapes.inside(step.id))
            written = {key: inner[key] if key in GROUP_KEYS else each for key, each in written.items()}
        else:
            in_args = partial(self._in_text, shapes, structure.names_at(step), step)
            written = in_arguments(written, structure.catalog.find(step.tool), in_args)
        outside = partial(self._in_text, shapes, structure.names_at(step, in_args=False), None)
        if step.for_each:
            written = put(written, "for_each", map_text(written["for_each"], outside))
        return in_conditions(written, outside)

    def _in_text(self, shapes: Shapes, names: Names, reader: Step | None, text: str) -> str:
        for reference in reversed(list(names.references(text))):
            for part in parts_of(text, reference, shapes.named(reference.name, reader)):
                if part.key == self.old and self.origin in part.holder.origins:
                    spelled, rest = spelled_key(self.new), text[part.end :]
                    keys = {*part.holder.fields, self.new} - {self.old}
                    reread = key_at(keys, spelled + rest, 0, whole=False)
                    if not reread or reread.value != self.new:  # the text after it would run into the new name
                        spelled = f'["{self.new}"]'
                    text = text[: part.start] + spelled + rest
                    break
        return text
