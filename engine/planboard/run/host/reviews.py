"""A planner's round that waits for a person."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ...plan.errors import InputError, StepError
from ...plan.model import Document
from ...plan.rounds import REVIEW
from ...plan.values import Json, as_text
from ...store.workspace import Workspace
from ...tools.toolbox import Toolbox
from ..model.commands import AnswerWait
from ..model.records import Run
from ..model.waits import OpenWait, find_wait
from .inner_plans import InnerPlans

if TYPE_CHECKING:  # every run imports this module, and few have a planner
    from ...planner.rounds import Earlier, WrittenRound
    from ...planner.terms import Terms

STEPS = "steps"
"""The one argument of a review, which holds the round as text."""


@dataclass(frozen=True)
class Review:
    terms: "Terms"
    earlier: "Earlier"
    text: str
    """The round as the model wrote it."""

    def read(self, text: str) -> "WrittenRound":
        from ...planner.rounds import read_reviewed

        return read_reviewed(self.terms.spelled(text), self.terms.tools, self.earlier)

    def document(self) -> Document:
        return self.earlier.document(self.read(self.text).steps)

    def require_sound(self, args: dict[str, Json]) -> None:
        """Raises InputError, so that the round goes on waiting and the edit can be mended."""
        from ..core.sources.planner import problems_of

        if args.keys() != {STEPS} or not isinstance(args[STEPS], str):
            raise InputError(f'Give the edited round as text, in the one argument "{STEPS}".')
        if (written := self.read(args[STEPS])).problems:
            raise InputError(f"The round cannot run as it is edited. {problems_of(written)}")


def vet_review(run: Run, command: AnswerWait, toolbox: Toolbox) -> None:
    """Raises InputError for an edited round that cannot run."""
    waiting, args = find_wait(run, command["wait"]), command.get("args")
    if waiting and command.get("approve") and args is not None and is_review(run, waiting):
        review_of(run, waiting, toolbox).require_sound(args)


def reviews_folder(workspace: Workspace, run_id: str) -> Path:
    """Where the rounds of a run lie while people edit them."""
    return workspace.state / "reviews" / hashlib.sha256(run_id.encode()).hexdigest()[:16]


def is_review(run: Run, waiting: OpenWait) -> bool:
    return run.record((waiting.prefix + waiting.step, waiting.lap))["tool"] == REVIEW


def review_of(run: Run, waiting: OpenWait, toolbox: Toolbox) -> Review:
    """Raises InputError."""
    from ...planner.terms import Terms
    from ..core.sources.agent import plan_tools
    from ..core.sources.planner import earlier_than

    frame = run.frame(waiting.prefix)
    if frame is None or not is_review(run, waiting):
        raise InputError(f"{waiting.label} is no round of a planner.")
    try:
        terms = Terms(frame.inputs, toolbox.catalog(), plan_tools(InnerPlans(toolbox)))
    except StepError as error:
        raise InputError(str(error)) from error
    return Review(terms, earlier_than(frame, terms), as_text(waiting.wait["args"][STEPS]))
