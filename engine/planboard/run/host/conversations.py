"""Conversations: each message starts a run, whose history and kept values come from the turns before it."""

import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ...plan.chat import HISTORY, Chat
from ...plan.errors import InputError
from ...plan.files import files_in
from ...plan.model import Document, Plan
from ...plan.read import read_plan
from ...plan.values import Json, as_text, identical, in_text, quote
from ...runtime.turns import Said, carried, history_after, remember
from ...store.database import Row
from ...store.journal import UnknownRun
from ...store.plans import PlanStore
from ...store.turns import Address, NewTurn, TurnRefused, TurnStore, message_of
from ...store.workspace import Workspace
from ..model.records import FINISHED, Run
from .new_run import Options
from .runner import Runner

NO_CHAT = 'This plan is no conversation. Add "chat:" to it, with the name of the input that takes each message.'
NAME_LENGTH = 200
_BUSY = {"waiting": "waits for a person. Answer it", "paused": "is paused. Let it go on"}


def plan_key(workspace: Workspace, file: Path) -> str:
    """What a file's conversations are filed under. A file outside `plans/` has its own, whatever its name."""
    is_own = PlanStore(workspace).owns(file)
    return file.stem if is_own else ascii(os.path.normcase(file.resolve())).strip("'\"")


def carried_from(plan: Plan, run: Run) -> dict[str, Json]:
    """The inputs that a run hands to the next turn. A turn that gave no reply changes no kept value."""
    assert plan.chat
    then = read_plan(run.setup["plan"])[0]
    done = [each for each in run.records.values() if each["status"] == "done" and run.status == "done"]
    saved = {
        then.by_id[each["id"]].save_as or "": each["output"]
        for each in sorted(done, key=lambda each: each["ended"] or 0)
    }
    values = carried(plan.chat, run.setup["inputs"], saved)
    # An input that was left at its default follows a changed default.
    return {
        name: value
        for name, value in values.items()
        if name in plan.inputs and not (identical(value, then.inputs.get(name)) and plan.inputs[name] is not None)
    }


def inputs_after(plan: Plan, run: Run) -> dict[str, Json]:
    """All that the next turn starts with, where turns follow each other with no stored conversation."""
    assert plan.chat
    given = run.setup["inputs"]
    history = history_after(plan.chat, given, run.result) if run.status == "done" else given[HISTORY]
    return carried_from(plan, run) | {HISTORY: history}


def fresh_name(stem: str = "chat") -> str:
    return f"{stem}-{secrets.token_hex(6)}"


class Conversations:
    """The conversations that one owner has with one plan."""

    def __init__(self, runner: Runner, plan: str, owner: str = "") -> None:
        """`owner` is empty for whoever has the workspace's files, and so uses it with no sign-in."""
        self._runner, self._plan, self._owner = runner, plan, owner
        self.store = TurnStore(runner.journal.database)

    def listed(self, limit: int) -> list[Row]:
        return self.store.conversations(self._plan, self._owner, limit)

    def named(self, name: str) -> Row | None:
        return self.store.conversation(self._address(name))

    def turn(self, run_id: str) -> Row | None:
        """None unless the run is a turn of one of these conversations."""
        turn = self.store.turn(run_id)
        return turn if turn and (turn["plan"], turn["owner"]) == (self._plan, self._owner) else None

    def say(self, name: str, document: Document, inputs: Mapping[str, Json], options: Options) -> str:
        """Start the next turn, and give its run's id. A new name starts a new conversation."""
        found = self.named(name)
        return self._start(name, found["head"] if found else None, document, inputs, options, is_branch=False)

    def say_after(self, run_id: str, document: Document, inputs: Mapping[str, Json], options: Options) -> str:
        """Go on from that turn, in whichever branch it is."""
        return self._start(self._own(run_id)["name"], run_id, document, inputs, options, is_branch=True)

    def say_instead(self, run_id: str, document: Document, inputs: Mapping[str, Json], options: Options) -> str:
        """Start a branch beside that turn, which began with the same history and was given the same other inputs."""
        turn, plan = self._own(run_id), read_plan(document)[0]
        given = Run(run_id, self._runner.setup(run_id))
        same = carried_from(plan, given) | {plan.chat.input: message_of(turn)} if plan.chat else {}
        options = {**options, "files_of": [*options.get("files_of", ()), run_id]}
        return self._start(turn["name"], turn["parent"] or None, document, same | dict(inputs), options, is_branch=True)

    def newest_after(self, turn: Row) -> str:
        """The end of the latest branch that goes through the turn."""
        run_id: str = turn["run"]
        while later := self.store.following(turn["conversation"], run_id):
            run_id = later[-1]
        return run_id

    def result_of(self, turn: Row) -> Json:
        """That of a turn which is done. It is nearly always in the run's last event."""
        last = self._runner.journal.events(turn["run"], turn["seq"] - 1)
        return last[-1]["result"] if last and "result" in last[-1] else self._runner.read(turn["run"]).result

    def delete(self, name: str) -> None:
        """With all its runs."""
        if found := self.named(name):
            for run_id in self.store.runs_of(found["id"]):
                with suppress(UnknownRun):
                    self._runner.delete(run_id)

    def _start(
        self,
        name: str,
        parent: str | None,
        document: Document,
        inputs: Mapping[str, Json],
        options: Options,
        *,
        is_branch: bool,
    ) -> str:
        plan = read_plan(document)[0]
        if (chat := plan.chat) is None:
            raise InputError(NO_CHAT)
        if HISTORY in inputs:
            raise InputError('A named conversation has its own history. Leave out the input "history", or the name.')
        self._runner.toolbox.secrets.refuse(name, "The conversation's name")
        message = _message(plan, chat, inputs, is_first=parent is None)
        before = carried_from(plan, self._ended(parent)) if parent else {}
        self._require_held(plan, before, parent or "")
        history, is_cut = remember(chat, self._said_until(parent))
        turn = NewTurn(self._address(name), parent, as_text(message), len(history) // 2 if is_cut else None, is_branch)
        options = {**options, "turn": turn, "files_of": [*options.get("files_of", ()), *filter(None, [parent])]}
        # The settings may have gained a key since these were stored.
        supplied = self._runner.toolbox.redact({**before, HISTORY: history})
        return self._runner.start(document, {**supplied, **inputs}, **options)

    def _ended(self, run_id: str) -> Run:
        run = self._runner.load(run_id)
        if run.status not in (*FINISHED, "interrupted"):
            state = _BUSY.get(run.status, "is still being answered. Wait for its reply")
            raise TurnRefused(f"The last message, in run {run_id}, {state}, or stop it. Then send the next.")
        return run

    def _require_held(self, plan: Plan, values: dict[str, Json], run_id: str) -> None:
        """A step may have saved the shape of a file that its run was never given."""
        for name in (name for name in values if name in plan.form and plan.form[name].takes_files):
            for file in files_in(values[name]):
                if not self._runner.files.holds(run_id, file["$file"]):
                    raise InputError(f"#{name} is kept as the file {quote(file['name'])}, which no turn was given.")

    def _said_until(self, run_id: str | None) -> Iterator[Said]:
        for turn in self.store.back_from(run_id):
            if turn["status"] == "done":
                with suppress(UnknownRun):  # it has just been deleted
                    yield Said(message_of(turn), in_text(self.result_of(turn)))

    def _own(self, run_id: str) -> Row:
        if (turn := self.turn(run_id)) is None:
            raise InputError(f"Run {quote(run_id)} is no turn of a conversation of yours with this plan.")
        return turn

    def _address(self, name: str) -> Address:
        if not isinstance(name, str) or not name.strip() or not name.isprintable() or len(name) > NAME_LENGTH:
            raise InputError(f"{quote(name)} cannot name a conversation. Use 1 to {NAME_LENGTH} characters.")
        return Address(self._plan, self._owner, name)


def start_turn(
    runner: Runner,
    plan: str,
    chat: str | None,
    document: Document,
    inputs: Mapping[str, Json],
    options: Options,
    owner: str = "",
) -> str:
    """The next turn of the conversation named `chat`. With no name, a run that stands alone."""
    if chat is None:
        return runner.start(document, inputs, **options)
    return Conversations(runner, plan, owner).say(chat, document, inputs, options)


def _message(plan: Plan, chat: Chat, inputs: Mapping[str, Json], *, is_first: bool) -> Json:
    """A message is never taken over from the turn before, and its default only opens a conversation."""
    message = inputs.get(chat.input, plan.inputs.get(chat.input) if is_first else None)
    if message is None or (isinstance(message, str) and not message.strip()):
        raise InputError(f'The message is empty. Give it as the input "{chat.input}".')
    return message
