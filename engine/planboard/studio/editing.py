"""The plan on the canvas, changes to it, and the plan's file as a whole."""

from dataclasses import asdict
from zlib import crc32

from ..cases.batches import Batches
from ..formats import planfile
from ..plan.edits import what_breaks
from ..plan.model import added_steps
from ..plan.signature import ToolSpec
from ..plan.values import Json
from ..plan.view import view_plan
from .editor import Epoch
from .state import Handler, Part, Studio


def _edit(studio: Studio, edit: dict[str, Json], epoch: Epoch = None) -> Json:
    before = studio.document
    studio.editing.apply(edit, epoch)
    return {"added": list(added_steps(before, studio.document))}


def _text(studio: Studio) -> str:
    return studio.editor.text if studio.editor else planfile.write(studio.document)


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
        Batches(studio.runner, studio.name).require_ended()
        studio.editing.rename(name)
    if title != studio.plan.name:
        studio.editing.apply({"op": "set_plan", "key": "name", "value": title or None})


def _delete_plan(studio: Studio) -> Json:
    Batches(studio.runner, studio.editing.name).require_ended()
    deleted = studio.store.delete(studio.editing.name)
    studio.close()
    return deleted.id


def _file(studio: Studio) -> Json:
    editor = studio.editor
    if editor is None:
        original = studio.run and studio.run.setup["name"]
        return {"name": None, "original": original if original and studio.store.exists(original) else None}
    return {
        "name": editor.name,
        "version": f"{editor.name}:{crc32(editor.text.encode(errors='replace'))}",
        "epoch": editor.epoch,
        "status": editor.status,
        "save_error": editor.save_error,
        "can_undo": editor.can_undo,
        "can_redo": editor.can_redo,
    }


def _tool(spec: ToolSpec) -> Json:
    fields = ("name", "required", "default", "description", "schema", "filled")
    return {
        "name": spec.name,
        "description": spec.description,
        "aliases": spec.aliases,
        "origin": spec.origin,
        "takes_others": spec.takes_others,
        "parameters": [{field: getattr(each, field) for field in fields} for each in spec.parameters],
    }


INTENTIONS: dict[str, Handler] = {
    "edit": _edit,
    "look": lambda studio: None,
    "undo": lambda studio, epoch=None: studio.editing.undo(epoch),
    "redo": lambda studio: studio.editing.redo(),
    "what_breaks": lambda studio, ids: what_breaks(studio.document, ids, studio.catalog),
    "download": lambda studio: {"name": f"{studio.name or 'plan'}.yaml", "text": _text(studio)},
    "new_plan": lambda studio: studio.open_plan(studio.store.create("Untitled plan").name),
    "rename_plan": _rename_plan,
    "duplicate_plan": _duplicate_plan,
    "delete_plan": _delete_plan,
    "bring_back_plan": lambda studio, deleted: studio.open_plan(studio.store.bring_back(deleted)),
}
PARTS = {
    "file": Part(_file),
    "graph": Part(lambda studio: view_plan(studio.structure), key=lambda studio: studio.structure),
    "problems": Part(
        lambda studio: [asdict(problem) for problem in studio.problems],
        key=lambda studio: (studio.structure, studio.editor and studio.editor.changes),
    ),
    "tools": Part(lambda studio: [_tool(spec) for spec in studio.catalog], key=lambda studio: studio.catalog),
}
