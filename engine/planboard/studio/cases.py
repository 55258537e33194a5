"""Cases in the Studio: watching the sample case, and keeping the shown run as a case."""

from collections.abc import Iterator
from contextlib import contextmanager

from typing_extensions import TypedDict

from ..cases.capture import save_run_as_case
from ..cases.renaming import follow_renames
from ..cases.samples import run_sample, sample_case
from ..plan.errors import InputError
from ..store.files import stamp_of
from .renames import renamed_names
from .state import Handler, Part, Studio


class SavedCase(TypedDict):
    plan: str
    name: str


def _run_sample(studio: Studio, pace: float) -> None:
    editor = studio.editing
    owner, last = studio.chat.owner, studio.chat.last
    studio.show_run(run_sample(studio.runner, editor.name, studio.runnable(), pace=pace, owner=owner, after=last))


def _save_case(studio: Studio, name: str, pin: bool) -> SavedCase:
    run, plan = studio.shown_run, studio.name
    if not studio.store.exists(plan):
        raise InputError("Cases belong to a saved plan. Save this as a plan of your own first.")
    return {"plan": plan, "name": save_run_as_case(studio.runner, run.id, plan, name=name, pin=pin)}


def _sample(studio: Studio) -> str | None:
    """The name of the case that a sample run would take."""
    if studio.editor is None:
        return None
    case = sample_case(studio.runner.workspace, studio.editor.name, studio.document, studio.catalog)
    return case.name if case else None


def _sample_key(studio: Studio) -> object:
    """Only the file, and the names that a case can refer to, decide whether one fits."""
    stamp = studio.editor and stamp_of(studio.store.cases_path(studio.editor.name))
    return stamp and (stamp, studio.plan.inputs, studio.structure.names.all)


@contextmanager
def following_renames(studio: Studio) -> Iterator[None]:
    editor, before = studio.editor, studio.document
    yield
    if editor and editor.document is not before and (renames := renamed_names(before, editor.document)):
        follow_renames(studio.runner.workspace, studio.catalog, editor.name, renames, studio.structure.names.all)


INTENTIONS: dict[str, Handler] = {"run_sample": _run_sample, "save_case": _save_case}
PARTS = {"sample": Part(_sample, key=_sample_key)}
