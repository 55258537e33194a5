"""A case's files. They lie beside its file of cases, so that they outlast any run and go into version control with it.

A file input is a path, and anywhere else a file is `{$file: PATH}`.
"""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from ..plan.errors import InputError, StorageError
from ..plan.files import ID, File, describe_file, file_name, is_file, map_files
from ..plan.form import InputField, read_form
from ..plan.model import Document, Plan
from ..plan.spelling import as_choices
from ..plan.values import Json, as_list, quote
from ..run.host.runner import Runner
from ..run.model.records import Run
from ..store.files import write_atomically
from ..store.workspace import Workspace
from ..tools.files import path_in_docs, read_path

FOLDER = "files"
"""In `plans/`."""


def keep_file(workspace: Workspace, name: str, data: bytes) -> str:
    """Save a file for cases, and give its path. Another file of that name is never replaced."""
    file = describe_file(name, data)
    plain = file_name(file["name"].lstrip("."))
    try:
        for written in (f"{FOLDER}/{plain}", f"{FOLDER}/{file[ID][:12]}/{plain}"):
            if not os.path.lexists(path := workspace.plans / written):
                write_atomically(path, data)
            if path.is_file() and not path.is_symlink() and path.read_bytes() == data:
                return written
    except OSError as error:
        raise StorageError(f"{path} cannot be written: {error.strerror}.") from error
    raise StorageError(f"{path} has been changed. Move it away, and try again.")


def kept_files(workspace: Workspace) -> list[str]:
    found = (each.relative_to(workspace.plans) for each in (workspace.plans / FOLDER).rglob("[!.]*") if each.is_file())
    return sorted(each.as_posix() for each in found)


def with_kept_files(runner: Runner, run: Run, written: dict[str, Json]) -> dict[str, Json]:
    """A case that was made from a run, with a path for each of the run's files in its inputs and pins."""

    def kept(file: File) -> Json:
        is_held = runner.files.holds(run.id, file[ID])
        return {ID: keep_file(runner.workspace, file["name"], runner.files.read(file))} if is_held else file

    changed = {key: map_files(written[key], kept) for key in ("inputs", "pins") if key in written}
    for name in _file_inputs(read_form(run.setup["plan"].get("form")), changed.get("inputs", {})):
        changed["inputs"][name] = _map_named(changed["inputs"][name], lambda path: path)
    return written | changed


def with_stand_ins(plan: Plan, inputs: Mapping[str, Json]) -> dict[str, Json]:
    """The inputs with an empty file for each path, so that they can be checked without the disk."""
    return dict(_map_named(_marked(plan.form, inputs), lambda path: describe_file(path, b"")))


@contextmanager
def stored_files(
    runner: Runner, document: Document, folder: Path | None, inputs: Json, pins: Json
) -> Iterator[tuple[Json, Json, list[str]]]:
    """The inputs and pins with file values, and the `files_of` of a run that starts inside the block."""
    holder, is_used = f"case {uuid4().hex}", False

    def stored(written: str) -> File:
        nonlocal is_used
        path, is_used = _find(written, folder or runner.workspace.plans, runner.workspace.docs), True
        return runner.files.add(path.name, read_path(path), holder=holder)

    try:
        marked = _marked(read_form(document.get("form")), inputs)
        yield _map_named(marked, stored), _map_named(pins, stored), [holder] * is_used
    finally:
        if is_used:
            runner.files.keep(holder, [])


def _find(written: str, folder: Path, docs: Path) -> Path:
    """Cases may come from someone else, so they are held to these two folders as a plan is held to docs/."""
    for each in (folder, docs):
        with suppress(InputError):
            return path_in_docs(each, written)
    raise InputError(
        f"There is no file {quote(written, 200)} in {folder.resolve().name}/ or in docs/. "
        "A case can name no hidden file, and none outside those folders."
    )


def _file_inputs(form: Mapping[str, InputField], inputs: Mapping[str, Json]) -> list[str]:
    return [name for name, field in form.items() if field.takes_files and name in inputs]


def _marked(form: Mapping[str, InputField], inputs: Mapping[str, Json]) -> dict[str, Json]:
    marked = dict(inputs)
    for name in _file_inputs(form, inputs):
        value, is_several = inputs[name], form[name].type == "files"
        if any(map(is_file, as_list(value))):
            raise InputError(f'Give the input "{name}" the path of a file, such as {FOLDER}/report.pdf.')
        listed = as_list(as_choices(value)) if is_several else [value]
        listed = [{ID: each} if isinstance(each, str) and each else each for each in listed]
        marked[name] = listed if is_several else listed[0]
    return marked


def _map_named(value: Json, change: Callable[[str], Json]) -> Json:
    if isinstance(value, dict):
        if value.keys() == {ID} and isinstance(value[ID], str):
            return change(value[ID])
        return {key: _map_named(each, change) for key, each in value.items()}
    return [_map_named(each, change) for each in value] if isinstance(value, list) else value
