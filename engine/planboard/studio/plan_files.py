"""Where a plan's name stands outside its file: in the plans that call it, their cases, and its runs."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from ..cases.batches import Batches
from ..cases.file import CaseFile
from ..cases.model import part
from ..formats import planfile
from ..formats.opened import PLAN_FILE, Opened
from ..formats.opening import open_text
from ..plan.check.calls import argument_path
from ..plan.edits import apply_edit
from ..plan.errors import InputError, StorageError
from ..plan.problems import KeyPath
from ..plan.signature import Catalog
from ..plan.structure import Structure
from ..plan.values import Json, quote
from ..run.host.runner import Runner
from ..store.plan_list import PlanChecks
from ..store.plans import Deleted, PlanStore
from ..store.turns import TurnStore
from ..store.versions import revision_of

_CALLERS_NAMED = 5


@dataclass
class _Calls:
    """Where one plan says which plans it runs."""

    name: str
    text: str
    opened: Opened
    files: dict[KeyPath, Json]
    """The `file` of each `plan` step, or the default of the input that gives it."""

    @property
    def inputs(self) -> list[str]:
        return [str(path[1]) for path in self.files if path[0] == "inputs"]


def rename_plan(runner: Runner, store: PlanStore, name: str, to: str, move: Callable[[str], str] | None = None) -> str:
    """The new name. `move` renames the file in place of the store, for an editor that has it open."""
    Batches(runner, name).require_ended()
    journal = runner.journal  # a database that cannot be opened refuses the rename before anything has moved
    new = move(to) if move else store.rename(name, to)
    if new != name:
        catalog, respell = runner.toolbox.catalog(), partial(_respelled, store, new)
        for calls in _all_calls(store, catalog):
            # A file that cannot be rewritten goes on finding the plan by its former name.
            with suppress(InputError, StorageError):
                _rewrite_plan(store, catalog, calls, respell)
            with suppress(InputError, StorageError):
                _rewrite_cases(CaseFile(runner.workspace, calls.name), calls.inputs, respell)
        journal.rename(name, new)
    return new


def delete_plan(runner: Runner, store: PlanStore, name: str) -> Deleted:
    """Its conversations are set aside with it, so that the next plan of that name does not take them over."""
    Batches(runner, name).require_ended()
    deleted = store.delete(name)
    _move_conversations(runner, name, f"deleted/{deleted.id}")
    return deleted


def bring_back_plan(runner: Runner, store: PlanStore, deleted: str) -> str:
    name = store.bring_back(deleted)
    _move_conversations(runner, f"deleted/{deleted}", name)
    return name


def _move_conversations(runner: Runner, old: str, new: str) -> None:
    with suppress(StorageError):  # plans can be deleted and brought back while the database is down
        TurnStore(runner.journal.database).move(old, new)


def callers_notice(store: PlanStore, catalog: Catalog, name: str) -> str | None:
    """What deleting the plan would break, if other plans call it."""
    callers = [
        quote(calls.name)
        for calls in _all_calls(store, catalog)
        if calls.name != name
        and any(isinstance(file, str) and store.name_of(file) == name for file in calls.files.values())
    ]
    if not callers:
        return None
    more = len(callers) - _CALLERS_NAMED
    listed = ", ".join(callers[:_CALLERS_NAMED]) + f" and {more:,} more" * (more > 0)
    return f"{quote(name)} is called by {listed}, which will fail without it."


def _all_calls(store: PlanStore, catalog: Catalog) -> Iterator[_Calls]:
    check = _CHECKS.under(catalog)
    for listed in store.listed():
        try:
            calls = check(listed.name, listed.text)
        except InputError:
            continue
        if calls:
            yield calls


def _calls_in(name: str, text: str, catalog: Catalog) -> _Calls | None:
    # Only a text that names the tool is worth the time of a check.
    opened = open_text(text, catalog) if "plan" in text.casefold() else None
    if opened is None or (structure := opened.structure) is None:
        return None
    files = dict(_files_in(structure, structure.plan.inputs, ()))
    return _Calls(name, text, opened, files) if files else None


_CHECKS = PlanChecks(_calls_in)


def _files_in(structure: Structure, inputs: dict[str, Json], path: KeyPath) -> Iterator[tuple[KeyPath, Json]]:
    """`inputs` are those of the whole plan, and `path` is that of the group."""
    for step in structure.plan.steps:
        spec = structure.catalog.find(step.tool)
        if inner := structure.groups.get(step.id):
            yield from _files_in(inner, inputs, (*path, "steps", step.position))
        elif spec and spec.is_built_in("plan") and (file := spec.name_arguments(step.args).get("file")):
            names = structure.names_at(step)
            reference = names.sole(file)
            if reference and not reference.path and reference.name in structure.plan.inputs.keys() & inputs.keys():
                yield ("inputs", reference.name), inputs[reference.name]
            elif not list(names.references(file)):
                yield (*path, *argument_path(step, spec, "file")), spec.fill([file], names, lambda _: None)["file"]


def _respelled(store: PlanStore, new: str, file: Json) -> Json:
    """The new name in place of a former one, with the folder and suffix that were written around that."""
    if not isinstance(file, str) or store.renamed_to(file) != new:
        return file
    suffix = store.path(new).suffix
    return "plans/" * file.startswith("plans/") + new + suffix * file.endswith(suffix)


def _rewrite_plan(store: PlanStore, catalog: Catalog, calls: _Calls, respell: Callable[[Json], Json]) -> None:
    """Text in another dialect has no lines that could be kept, and is left as it is."""
    document, structure = calls.opened.document, calls.opened.structure
    if calls.opened.dialect != PLAN_FILE or structure is None:
        return
    for path, file in calls.files.items():
        if (new := respell(file)) != file:
            value = new if path[0] == "inputs" else structure.names.escape(new)
            document = apply_edit(document, {"op": "set_at", "path": list(path), "value": value}, catalog)
    if document is not calls.opened.document:
        store.save(calls.name, planfile.write(document, over=calls.text), revision_of(calls.text))


def _rewrite_cases(file: CaseFile, inputs: list[str], respell: Callable[[Json], Json]) -> None:
    saved, cases = file.read(), []
    for case in saved.cases:
        given = part(case, "inputs")
        respelled = {name: respell(given[name]) for name in inputs if name in given}
        cases.append(case | {"inputs": given | respelled} if respelled else case)
    if cases != saved.cases:
        file.save(cases, saved)
