"""The chat panel: a plan's conversations, the turns of one, and sending a message."""

from itertools import islice

from typing_extensions import TypedDict

from ..cases.samples import SAMPLE, sample_case, samples_sent
from ..export.report.flow import Origin, answer_sources, may_give_result
from ..plan.errors import InputError, StorageError
from ..plan.files import File, files_in
from ..plan.structure import Structure
from ..plan.values import Json
from ..run.host.conversations import NO_CHAT, Conversations
from ..run.inspect.previews import IN_SIGHT
from ..run.model.events import Mark, RunStatus
from ..run.model.paths import segments
from ..run.model.records import Run
from ..store.database import Row
from ..store.journal import UnknownRun
from ..store.turns import message_of
from . import running
from .chat_state import SHOWN_AT_FIRST
from .state import Handler, Part, Studio

_LISTED = 100


class TurnView(TypedDict):
    run: str
    message: str
    files: dict[str, list[File]]
    """Those of each file input, whether they came with this message or stayed from the one before."""
    status: RunStatus
    reply: Json
    unfinished: str
    """What a model had written of the reply when the turn was stopped or failed."""
    error: str | None
    sources: list[Origin]
    marks: list[Mark]
    remembered: int | None
    """If its history was cut, how many turns that holds."""
    branches: list[str]
    """This turn and those that stand in its place in other branches, oldest first."""


class ListedChat(TypedDict):
    name: str
    title: str
    updated: float


class ChatView(TypedDict):
    name: str | None
    """None before a conversation's first message."""
    turns: list[TurnView]
    was_deleted: bool
    has_earlier: bool
    listed: list[ListedChat]
    sample_goes_on: bool
    """Whether this is a sample case that has another message."""
    speakers: list[str]
    """The steps whose text, as it streams, may be the reply."""


def _talks(studio: Studio) -> Conversations:
    return studio.chat.of(studio.editing.name)


def _turn(studio: Studio, run: str) -> Row:
    if (turn := _talks(studio).turn(run)) is None:
        raise InputError("That message has been deleted.")
    return turn


def _say(studio: Studio, inputs: dict[str, str], pace: float, instead: str | None = None, debug: bool = False) -> None:
    """`inputs` are the message and those that change with it. `instead` is the turn whose message is edited."""
    if studio.plan.chat is None:
        raise InputError(NO_CHAT)
    controls = studio.debug.controls(studio.plan)
    options = {**controls, "pausing": not controls["breakpoints"]} if debug else {}
    running.start(studio, inputs, pace, ("instead", instead) if instead else ("after", studio.chat.last), **options)


def _show_turn(studio: Studio, run: str) -> None:
    """Lay a turn over the canvas, and stay in the branch that is shown."""
    studio.show_run(_turn(studio, run)["run"])
    studio.chat.followed = run


def _show_branch(studio: Studio, run: str) -> None:
    studio.show_run(_talks(studio).newest_after(_turn(studio, run)))


def _open_chat(studio: Studio, name: str | None = None) -> None:
    """With no name, the next message starts a new conversation."""
    found = _talks(studio).named(name) if name else None
    if name and not found:
        raise InputError("That conversation has been deleted.")
    studio.run, studio.chat.last, studio.chat.followed, studio.chat.shown = None, None, None, SHOWN_AT_FIRST
    studio.chat.was_deleted = False
    studio.chat.views.clear()
    if found:
        studio.show_run(found["head"])


def _delete_chat(studio: Studio, name: str) -> None:
    _talks(studio).delete(name)


def _earlier_turns(studio: Studio) -> None:
    studio.chat.shown *= 2


def _stop_turn(studio: Studio, run: str) -> None:
    studio.runner.send(_turn(studio, run)["run"], {"do": "stop", "by": studio.person})


def is_answering(studio: Studio) -> bool:
    """Whether the conversation's last turn is under way, though another run may be on the canvas."""
    try:
        return studio.chat.last is not None and studio.runner.is_active(studio.chat.last)
    except (UnknownRun, StorageError):
        return False


def _key(studio: Studio) -> object:
    if not (studio.editor and studio.plan.chat):
        return "none"
    try:
        studio.chat.follow(studio.editor.name, studio.run.id if studio.run else None)
        last, latest = studio.chat.last, _talks(studio).listed(1)
        turn = last and _talks(studio).turn(last)
        own = turn and (_talks(studio).named(turn["name"]), studio.runner.summary(turn["run"]).status)
    except (UnknownRun, StorageError):
        return None
    run = studio.run and (studio.run.id, studio.run.status)
    return studio.structure, last, own, latest, studio.chat.shown, studio.chat.was_deleted, run


def _view(studio: Studio) -> ChatView | None:
    if not (studio.editor and studio.plan.chat):
        return None
    view = ChatView(
        name=None,
        turns=[],
        was_deleted=studio.chat.was_deleted,
        has_earlier=False,
        listed=[],
        sample_goes_on=False,
        speakers=may_give_result(studio.structure),
    )
    try:
        talks, chat = _talks(studio), studio.chat
        rows = list(islice(talks.store.back_from(chat.last), chat.shown + 1))
        turns = [_view_turn(studio, talks, row) for row in reversed(rows[: chat.shown])]
        chat.views = {turn["run"]: turn for turn in reversed(turns) if turn["status"] == "done"}
        listed = [
            ListedChat(name=row["name"], title=row["title"], updated=row["updated"]) for row in talks.listed(_LISTED)
        ]
        last = chat.last and talks.turn(chat.last)
        if last and last["name"].startswith(SAMPLE) and turns[-1]["status"] == "done":
            sample = sample_case(studio.runner.workspace, studio.editor.name, studio.document, studio.catalog)
            view["sample_goes_on"] = sample is not None and samples_sent(talks, chat.last, sample) > 0
    except (UnknownRun, StorageError):  # the plan can be edited all the same, and sending will say what is wrong
        return view
    return {
        **view,
        "name": last["name"] if last else None,
        "turns": turns,
        "has_earlier": len(rows) > chat.shown,
        "listed": listed,
    }


def _view_turn(studio: Studio, talks: Conversations, row: Row) -> TurnView:
    branches = talks.store.following(row["conversation"], row["parent"])
    known: TurnView | None = studio.chat.views.get(row["run"])
    if known:
        return {**known, "branches": branches}
    run = studio.runner.load(row["run"])
    structure = Structure.of(run.setup["plan"], studio.catalog)
    inputs = run.setup["inputs"]
    return TurnView(
        run=run.id,
        message=message_of(row),
        files={
            name: list(files_in(inputs.get(name))) for name, each in structure.plan.form.items() if each.takes_files
        },
        status=run.status,
        reply=run.result,
        unfinished=_unfinished(run, structure) if run.status in ("cancelled", "failed") else "",
        error=run.error,
        sources=[each for each in answer_sources(structure, run) if each["cited"] or each["notes"]],
        marks=run.marks,
        remembered=row["remembered"],
        branches=branches,
    )


def _unfinished(run: Run, structure: Structure) -> str:
    speakers = may_give_result(structure)
    replies = [
        exchange["reply"]
        for frame, record in run.walk()
        if record["status"] != "done" and segments(frame.key(record)[0])[0].id in speakers
        for call in record["calls"].values()
        for attempt in call.get("attempts", [])[-1:]
        for exchange in attempt.get("exchanges", [])[-1:]
        if "error" in exchange
    ]
    return replies[-1] if replies else ""


INTENTIONS: dict[str, Handler] = {
    "say": _say,
    "show_turn": _show_turn,
    "show_branch": _show_branch,
    "open_chat": _open_chat,
    "delete_chat": _delete_chat,
    "earlier_turns": _earlier_turns,
    "stop_turn": _stop_turn,
}
PARTS = {
    "chat": Part(
        _view, key=_key, places={"turns": dict.fromkeys(("message", "reply", "unfinished", "error"), IN_SIGHT)}
    )
}
