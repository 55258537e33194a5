"""A tool that has a new name, and the plans and cases that follow it."""

from collections.abc import Mapping

from ...cases.file import CaseFile
from ...cases.model import CONDITIONS, Written, part
from ...formats import planfile
from ...formats.opened import PLAN_FILE
from ...formats.opening import open_text
from ...plan.edits.tool_names import ToolRenaming
from ...plan.errors import InputError, StorageError
from ...plan.signature import Catalog
from ...store.plans import PlanStore
from ...store.workspace import Workspace
from ...tools.function import Loaded


def renamed_tools(before: Loaded, after: Loaded, file: str) -> dict[str, str]:
    """The file's tools that are gone, in order, if as many new ones with the same parameters have come."""
    gone, come = (
        [
            tool.spec
            for tool in own.tools
            if own.files[key := tool.spec.name.casefold()] == file and key not in other.files
        ]
        for own, other in ((before, after), (after, before))
    )
    pairs = zip(gone, come, strict=True) if len(gone) == len(come) else ()
    return {
        old.name: new.name
        for old, new in pairs
        if [each.name for each in old.parameters] == [each.name for each in new.parameters]
    }


def follow(workspace: Workspace, person: str | None, names: Mapping[str, str], before: Catalog) -> list[str]:
    """A sentence for each plan that could not be rewritten."""
    store, renaming, missed = PlanStore(workspace, person), ToolRenaming(names, before), []
    for plan in store.names():
        try:
            _in_plan(store, plan, renaming)
            _in_cases(CaseFile(workspace, plan), renaming)
        except (InputError, StorageError) as error:
            missed.append(f"{plan} may still use the old name. {error}")
    return missed


def _mentions(text: str, renaming: ToolRenaming) -> bool:
    """Reading a file costs far more than searching it. JSON may spell a name with escapes."""
    return any(word.casefold() in text.casefold() for word in (*renaming.names, "\\u"))


def _in_plan(store: PlanStore, name: str, renaming: ToolRenaming) -> None:
    if not _mentions((stored := store.read(name)).text, renaming):
        return
    opened = open_text(stored.text, renaming.catalog)
    if not opened.readable:
        raise InputError("Its text has an error.")
    if (document := renaming.in_plan(opened.document)) != opened.document:
        if opened.dialect != PLAN_FILE:
            raise InputError("It is written in another dialect.")
        store.save(name, planfile.write(document, over=stored.text), stored.revision)


def _in_cases(file: CaseFile, renaming: ToolRenaming) -> None:
    def renamed(case: Written) -> Written:
        expect, turns = part(case, "expect"), case.get("turns")
        if tests := {key: renaming.in_condition(expect[key]) for key in CONDITIONS if key in expect}:
            case = case | {"expect": expect | tests}
        if isinstance(turns, list):
            case = case | {"turns": [renamed(each) if isinstance(each, dict) else each for each in turns]}
        return case

    saved = file.read()
    if _mentions(saved.text, renaming) and (cases := list(map(renamed, saved.cases))) != saved.cases:
        file.save(cases, saved)
