"""Cases go on naming the same steps and inputs when a plan renames them."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import cache, partial

from ..formats.opening import open_file
from ..plan.edits.rewriting import Rewrite, in_conditions
from ..plan.errors import InputError, StorageError
from ..plan.groups import every_step
from ..plan.model import Step
from ..plan.read import read_plan
from ..plan.references import Names
from ..plan.signature import Catalog
from ..plan.values import Json, as_text
from ..run.model.paths import general_name, renamed_name
from ..store.plans import PlanStore
from ..store.workspace import Workspace
from .file import CaseFile
from .model import CONDITIONS, STEP_LISTS, Written, part


def follow_renames(
    workspace: Workspace, catalog: Catalog, plan: str, renames: Mapping[str, str], names: Collection[str]
) -> None:
    """In the plan's own cases, and in those that name its steps as children. `names` are its new ones.

    Cases that cannot be read or written stay as they are, and the Cases page says what they lack.
    """
    store, old_names = PlanStore(workspace), {new: old for old, new in renames.items()}

    @cache
    def steps_of(name: str) -> dict[str, Step]:
        steps = dict(every_step(read_plan(open_file(store.path(name), catalog).document)[0]))
        # The renamed plan's file may be from before the rename or after it.
        return {renamed_name(each, old_names): step for each, step in steps.items()} | steps if name == plan else steps

    def renamed(within: str | None, name: str) -> str:
        """`within` is the file that the name starts in."""
        parts = name.split("/")
        for at in range(1, len(parts)) if within else ():
            step = steps_of(within or "").get(general_name("/".join(parts[:at])))
            if step and step.group is None and (spec := catalog.find(step.tool)):
                file = store.name_of(as_text(spec.name_arguments(step.args).get("file")))
                return f"{renamed(within, '/'.join(parts[:at]))}/{renamed(file, '/'.join(parts[at:]))}"
        return renamed_name(name, renames) if within == plan else name

    top = {old: new for old, new in renames.items() if "/" not in old + new}
    rewrite = Rewrite(Names({*names, *top} - {*top.values()}), Names(names), top)
    for owner in store.names():
        with suppress(InputError, StorageError):
            saved = (file := CaseFile(workspace, owner)).read()
            if owner == plan or any(f"/{old.rpartition('/')[2]}" in saved.text for old in renames):
                own = rewrite if owner == plan else None
                if (cases := [_renamed(case, partial(renamed, owner), own) for case in saved.cases]) != saved.cases:
                    file.save(cases, saved)


def _renamed(case: Written, rename: Callable[[str], str], rewrite: Rewrite | None) -> Written:
    def renamed(step: Json) -> Json:
        return list(map(renamed, step)) if isinstance(step, list) else rename(step) if isinstance(step, str) else step

    def expected(key: str, value: Json) -> Json:
        if key in CONDITIONS and rewrite:
            return in_conditions({"accept": value}, rewrite)["accept"]
        return renamed(value) if key in STEP_LISTS else value

    changed = dict(case)
    for key in ("inputs", "pins", "failures", "answers"):
        if held := part(case, key):
            # A value that stands under the new name already is not overwritten.
            changed[key] = {name if renamed(name) in held else renamed(name): each for name, each in held.items()}
    if expect := part(case, "expect"):
        changed["expect"] = {key: expected(key, value) for key, value in expect.items()}
    if isinstance(turns := case.get("turns"), list):
        changed["turns"] = [_renamed(each, rename, rewrite) if isinstance(each, dict) else each for each in turns]
    return changed
