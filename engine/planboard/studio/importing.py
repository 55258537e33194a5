"""A pasted or uploaded text becomes one of the workspace's plans."""

from dataclasses import dataclass

from ..examples import supply_tools
from ..formats import planfile
from ..formats.opened import PLAN_FILE
from ..formats.opening import lasting_document, open_text
from ..plan.check import check
from ..plan.errors import InputError
from ..plan.problems import Problem
from ..run.host.runner import Runner
from ..store.plans import PlanStore, encode
from .consent import Consent


@dataclass(frozen=True)
class Imported:
    name: str
    remarks: list[Problem]
    """Problems of the text that do not show in the plan made from it, such as a line that was left out."""


def import_text(runner: Runner, text: str, *, name: str = "", task: str = "", author: str | None = None) -> Imported:
    """A plan file is stored as typed, a broken one too. Another dialect is converted, and kept as the first version."""
    if not text.strip():
        raise InputError("There is no plan in that: the text is empty.")
    encode(text)  # what cannot be stored is refused before it is read
    if held := runner.toolbox.catalog().secrets_in(text):
        raise InputError(held[0].refusal("The plan"))
    supply_tools(runner.workspace, text)
    catalog, store = runner.toolbox.catalog(), PlanStore(runner.workspace, author)
    opened = open_text(text, catalog, task=task.strip() or None)
    title = opened.document.get("name")
    stored = store.create(name or (title if isinstance(title, str) else "") or "Pasted plan", text)
    with Consent(store, stored.name, catalog).taking({}, lambda: opened.document if opened.readable else None):
        if opened.dialect == PLAN_FILE:
            return Imported(stored.name, [])
        if opened.readable:
            store.save(
                stored.name, planfile.write(lasting_document(opened, catalog)), stored.revision, reason="created"
            )
    lasting = {(problem.code, problem.step) for problem in check(opened.document, catalog)}
    return Imported(stored.name, [each for each in opened.problems if (each.code, each.step) not in lasting])
