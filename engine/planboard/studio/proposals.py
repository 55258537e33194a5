"""Editing by instruction: the model proposes, and the person accepts or refuses."""

import logging
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from typing_extensions import TypedDict

from ..cases.batches import Batches
from ..cases.file import CaseFile
from ..cases.model import Written
from ..cases.preview import CasesPreview
from ..plan.errors import InputError, PlanboardError
from ..plan.structure import Structure
from ..plan.view import PlanView, view_plan
from ..tools.context import CallContext, Usage
from ..tools.loop import submit
from .proposal import Change, Proposal, propose
from .state import Handler, Part, Studio
from .texts import Hunk, side_by_side

_WRITING_SHOWN = 300

_log = logging.getLogger(__name__)


class ProposedChange(TypedDict):
    explanation: str
    graph: PlanView
    """The plan as it would be, with the cards that it would lose."""
    changes: dict[str, Change]
    changed_keys: list[str]
    hunks: list[Hunk]
    problems: list[str]
    cases: CasesPreview | None
    usage: Usage | None
    is_stale: bool
    """Whether the plan has changed since the model saw it."""


class ProposalView(TypedDict):
    instruction: str
    status: Literal["writing", "ready", "failed"]
    words: str
    """The end of what the model is writing, or why it failed."""
    offer: ProposedChange | None


@dataclass
class _Request:
    instruction: str
    answer: Future[Proposal] = field(init=False)
    writing: str = ""

    def take(self, text: str) -> None:
        self.writing = text[-_WRITING_SHOWN:]


_requests: dict[tuple[Path, str, str | None], _Request] = {}
"""By workspace, plan and person, so that a page that is loaded anew loses no reply that was paid for."""


def _key(studio: Studio) -> tuple[Path, str, str | None]:
    return studio.runner.workspace.root, studio.editor.name if studio.editor and not studio.round else "", studio.person


def awaits_decision(studio: Studio) -> bool:
    """Whether the canvas shows a proposal in place of the plan."""
    request = _requests.get(_key(studio))
    if request is None or not request.answer.done() or request.answer.exception():
        return False
    return request.answer.result().base == studio.editing.text != request.answer.result().revision.text


def is_writing(studio: Studio) -> bool:
    request = _requests.get(_key(studio))
    return request is not None and not request.answer.done()


def _instruct(studio: Studio, instruction: str) -> None:
    editor, runner = studio.editing, studio.runner
    if studio.round:
        raise InputError("A round is edited by hand. Reject it with a note to have the model write another.")
    cases: list[Written] = []
    with suppress(InputError):  # the Cases page says what is wrong with the file
        cases = CaseFile(runner.workspace, editor.name).read().cases
    _refuse(studio)
    request = _Request(instruction)
    context = CallContext(on_text=request.take, on_thinking=request.take)
    run, batches = studio.run and runner.load(studio.run.id), Batches(runner, editor.name)
    request.answer = submit(propose(runner, editor.text, instruction, context, cases=cases, batches=batches, run=run))
    _requests[_key(studio)] = request


def _accept(studio: Studio) -> None:
    request, editor = _requests.get(_key(studio)), studio.editing
    if request is None or not request.answer.done() or request.answer.exception():
        raise InputError("There is no proposal to accept.")
    if (proposal := request.answer.result()).base != editor.text:
        raise InputError("The plan has changed since the model saw it. Ask again.")
    with studio.taking_text(from_outside=True):  # evidence may have steered the model
        editor.set_text(proposal.revision.text)
    _refuse(studio)


def _refuse(studio: Studio) -> None:
    if request := _requests.pop(_key(studio), None):
        request.answer.cancel()


def _view(studio: Studio) -> ProposalView | None:
    if (request := _requests.get(_key(studio))) is None:
        return None
    view = ProposalView(instruction=request.instruction, status="writing", words=request.writing, offer=None)
    if not request.answer.done():
        return view
    try:
        return view | {"status": "ready", "words": "", "offer": _offer(studio, request.answer.result())}
    except PlanboardError as error:
        return view | {"status": "failed", "words": str(error)}
    except Exception:
        _log.exception("No change could be proposed")
        return view | {"status": "failed", "words": "That failed through an internal error. See the server's log."}


def _offer(studio: Studio, proposal: Proposal) -> ProposedChange:
    revision, changes = proposal.revision, proposal.changes
    old, new = (view_plan(Structure.of(each, studio.catalog)) for each in (proposal.before, revision.opened.document))
    gone = {name for name, change in changes.items() if change == "removed"}
    names = {*gone, *(card["id"] for card in new["cards"]), *(each["name"] for each in new["inputs"])}
    new["cards"] += [card for card in old["cards"] if card["id"] in gone]
    new["layout"] = old["layout"]
    for edge in (each for each in old["edges"] if gone & {each["source"], each["target"]} and each["source"] in names):
        # The port at which it began may be another rule's now.
        new["edges"].append(edge if edge["source"] in gone else edge | {"kind": "depends", "rule": None})
    return ProposedChange(
        explanation=revision.explanation,
        graph=new,
        changes=changes,
        changed_keys=proposal.changed_keys,
        hunks=side_by_side(proposal.base, revision.text),
        problems=[each.message for each in revision.problems],
        cases=proposal.cases,
        usage=proposal.usage,
        is_stale=proposal.base != studio.editing.text,
    )


def _progress(studio: Studio) -> object:
    request = _requests.get(_key(studio))
    return [request and (request.answer, request.answer.done(), request.writing, studio.editing.changes)]


INTENTIONS: dict[str, Handler] = {"instruct": _instruct, "accept_proposal": _accept, "refuse_proposal": _refuse}
PARTS = {"proposal": Part(_view, key=_progress)}
