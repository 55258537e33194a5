"""The conversation that one tab shows, and where a run that it starts goes in that."""

from collections.abc import Mapping
from typing import Literal, TypeAlias, Unpack

from ..plan.chat import HISTORY, without
from ..plan.model import Document
from ..plan.values import Json
from ..run.host.conversations import Conversations, fresh_name
from ..run.host.new_run import Options
from ..run.host.runner import Runner
from ..run.model.records import Run

SHOWN_AT_FIRST = 30

Place: TypeAlias = tuple[Literal["after", "instead"], str | None]
"""A turn, by its run. After no turn comes a new conversation."""


class ChatState:
    def __init__(self, runner: Runner, person: str | None) -> None:
        self._runner = runner
        self.owner = person or ""
        self.last: str | None = None
        """The last turn of the branch that is shown."""
        self.followed: str | None = None
        """The run that was on the canvas when `last` was chosen."""
        self.was_deleted = False
        """Whether the conversation that was shown has gone, and no other has come."""
        self.shown = SHOWN_AT_FIRST
        self.views: dict[str, Json] = {}
        """By run, what the page is told of each turn that is done, and so cannot change."""

    def of(self, plan: str) -> Conversations:
        return Conversations(self._runner, plan, self.owner)

    def follow(self, plan: str, run_id: str | None) -> None:
        """Show the branch of a run that has come onto the canvas, and take up the turns that were added elsewhere."""
        talks = self.of(plan)
        arrived = talks.turn(run_id) if run_id and run_id != self.followed else None
        if not (turn := arrived or (self.last and talks.turn(self.last))):
            turn = next(filter(None, map(talks.turn, self.views)), None) if self.last else None  # it was deleted
        self.was_deleted = not turn and (self.was_deleted or self.last is not None)
        self.last, self.followed = talks.newest_after(turn) if turn else None, run_id

    def place_of(self, plan: str, shown: Run | None) -> Place | None:
        """Where that run goes if it is run again. A fork, a case or another's turn is in no conversation here."""
        if shown is None:
            return "after", self.last
        return ("instead", shown.id) if self.of(plan).turn(shown.id) else None

    def start(
        self, plan: str, place: Place, document: Document, inputs: Mapping[str, Json], **options: Unpack[Options]
    ) -> str:
        talks, (where, turn), given = self.of(plan), place, without(dict(inputs), [HISTORY])
        if turn is None:
            return talks.say(fresh_name(), document, given, options)
        return (talks.say_after if where == "after" else talks.say_instead)(turn, document, given, options)
