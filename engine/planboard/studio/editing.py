"""The plan on the canvas, changes to it, and the plan's file as a whole."""

import json
from typing import Literal, NotRequired
from zlib import crc32

from typing_extensions import TypedDict

from ..formats import planfile
from ..plan.edits import notices, what_breaks
from ..plan.edits.frames import local
from ..plan.errors import InputError
from ..plan.model import added_steps
from ..plan.problems import Edit, Problem
from ..plan.signature import ToolSpec
from ..plan.values import Json
from ..plan.view import PlanView, view_plan
from . import plan_files
from .autosave import Status
from .state import Handler, Part, Studio


class Edited(TypedDict):
    added: list[str]
    """The ids of the steps that the edit added."""
    notices: list[str]
    """How it changed when steps run, besides what it plainly did."""


class TextFile(TypedDict):
    name: str
    text: str


class FileView(TypedDict):
    name: str | None
    """None for a stored run's own copy of its plan, and while the planner writes. Neither can be edited."""
    original: NotRequired[str | None]
    """The plan file that a stored run came from, if it is still there."""
    version: NotRequired[str]
    epoch: NotRequired[int]
    """Rises each time that the plan is replaced from disk."""
    news: NotRequired[str | None]
    """What that last changed, in words."""
    has_found_draft: NotRequired[bool]
    """The text was left unsaved before the plan was opened here, perhaps in another tab."""
    status: NotRequired[Status]
    save_error: NotRequired[str | None]
    can_undo: NotRequired[bool]
    can_redo: NotRequired[bool]


class ParameterView(TypedDict):
    name: str
    required: bool
    default: Json
    description: str
    schema: dict[str, Json]
    filled: bool


class ToolView(TypedDict):
    name: str
    description: str
    aliases: tuple[str, ...]
    origin: Literal["built-in", "workspace", "mcp"]
    takes_others: bool
    parameters: list[ParameterView]


def _edit(studio: Studio, edit: Edit) -> Edited:
    before = studio.document
    studio.editing.apply(edit)
    after = studio.document
    return {"added": list(added_steps(before, after)), "notices": notices(before, after, studio.catalog)}


def _fix(studio: Studio, step: str | None, edit: Edit) -> Edited:
    """A fix goes by place in the file, so it holds only while the check offers it. An edit may have come before it."""
    offered = (json.dumps(each.fix.edit) for each in studio.problems if each.fix and each.step == step)
    if edit not in map(json.loads, offered):
        raise InputError("The plan has changed since that fix was offered, so it was not made.")
    return _edit(studio, edit)


def _look(studio: Studio) -> None:
    """Its reply tells the browser that all before it has been carried out."""


def _undo(studio: Studio) -> bool:
    return studio.editing.undo()


def _redo(studio: Studio) -> None:
    studio.editing.redo()


def _what_breaks(studio: Studio, ids: list[str]) -> list[str]:
    return what_breaks(*local(studio.document, ids, studio.catalog), studio.catalog)


def _text(studio: Studio) -> str:
    return studio.editor.text if studio.editor else planfile.write(studio.document)


def _download(studio: Studio) -> TextFile:
    return {"name": f"{studio.name or 'plan'}.yaml", "text": _text(studio)}


def _new_plan(studio: Studio) -> None:
    studio.open_plan(studio.store.create("Untitled plan").name)


def _duplicate_plan(studio: Studio) -> None:
    if studio.editor:
        studio.open_plan(studio.store.duplicate(studio.editor.name).name)
        if studio.plan.name:  # or the copy could not be told from the original
            studio.editing.apply({"op": "set_plan", "key": "name", "value": f"{studio.plan.name} copy"})
    else:
        run = studio.run
        studio.open_plan(studio.store.create(studio.name or "plan", _text(studio)).name)
        studio.run = run


def _rename_plan(studio: Studio, title: str, name: str) -> None:
    if name != studio.editing.name:
        plan_files.rename_plan(studio.runner, studio.store, studio.name, name, studio.editing.rename)
        studio.editing.refresh()  # a plan that calls itself has been rewritten
    if title != studio.plan.name:
        studio.editing.apply({"op": "set_plan", "key": "name", "value": title or None})


def _callers(studio: Studio) -> str | None:
    return plan_files.callers_notice(studio.store, studio.catalog, studio.editing.name)


def _delete_plan(studio: Studio) -> str:
    deleted = plan_files.delete_plan(studio.runner, studio.store, studio.editing.name)
    studio.close()
    return deleted.id


def _bring_back_plan(studio: Studio, deleted: str) -> None:
    studio.open_plan(plan_files.bring_back_plan(studio.runner, studio.store, deleted))


def _file(studio: Studio) -> FileView:
    editor = studio.editor
    if editor is None:
        original = studio.run.setup["name"] if studio.run else None
        return {"name": None, "original": original if original and studio.store.exists(original) else None}
    return {
        "name": editor.name,
        "version": f"{editor.name}:{crc32(editor.text.encode(errors='replace'))}",
        "epoch": editor.epoch,
        "news": editor.news,
        "has_found_draft": editor.has_found_draft,
        "status": editor.status,
        "save_error": editor.save_error,
        "can_undo": editor.can_undo,
        "can_redo": editor.can_redo,
    }


def _graph(studio: Studio) -> PlanView:
    return view_plan(studio.structure)


def _problems(studio: Studio) -> list[Problem]:
    return studio.problems


def _tools(studio: Studio) -> list[ToolView]:
    return list(map(tool_view, studio.catalog))


def tool_view(spec: ToolSpec) -> ToolView:
    return {
        "name": spec.name,
        "description": spec.description,
        "aliases": spec.aliases,
        "origin": spec.origin,
        "takes_others": spec.takes_others,
        "parameters": [
            ParameterView(
                name=each.name,
                required=each.required,
                default=each.default,
                description=each.description,
                schema=each.schema,
                filled=each.filled,
            )
            for each in spec.parameters
        ],
    }


INTENTIONS: dict[str, Handler] = {
    "edit": _edit,
    "fix": _fix,
    "look": _look,
    "undo": _undo,
    "redo": _redo,
    "what_breaks": _what_breaks,
    "download": _download,
    "new_plan": _new_plan,
    "rename_plan": _rename_plan,
    "duplicate_plan": _duplicate_plan,
    "callers": _callers,
    "delete_plan": _delete_plan,
    "bring_back_plan": _bring_back_plan,
}
PARTS = {
    "file": Part(_file),
    "graph": Part(_graph, key=lambda studio: studio.structure),
    "problems": Part(
        _problems, key=lambda studio: (studio.structure, studio.editor and studio.editor.changes, studio.inner.changes)
    ),
    "tools": Part(_tools, key=lambda studio: studio.catalog),
}
