"""Running a plan on the sample data of one of its cases."""

from contextlib import suppress
from functools import partial
from itertools import islice

from ..plan.chat import HISTORY
from ..plan.errors import InputError
from ..plan.model import Document
from ..plan.read import read_plan
from ..plan.signature import Catalog
from ..plan.values import quote
from ..run.host.conversations import Conversations, fresh_name
from ..run.host.runner import Runner
from ..store.turns import message_of
from ..store.workspace import Workspace
from .file import CaseFile
from .model import Case, read_cases
from .outcome import start_case
from .turns import messages_of

SAMPLE = "sample"
"""What the name of a sample case's conversation starts with."""


def sample_case(workspace: Workspace, plan: str, document: Document, catalog: Catalog) -> Case | None:
    """The first case with sample evidence that fits the plan as it is."""
    with suppress(InputError):  # the Cases page says what is wrong with the file
        samples = [written for written in CaseFile(workspace, plan).read().cases if written.get("sample") is True]
        return next((case for case in read_cases(samples, document, catalog) if not case.obstacles), None)
    return None


def run_sample(
    runner: Runner, plan: str, document: Document, *, pace: float = 0.0, owner: str = "", after: str | None = None
) -> str:
    """Start the plan's sample case, whose pinned steps are marked `sample`, and give the run's id.

    In a conversation it sends one message: the first, or the next if the turn `after` is one of the sample's.
    """
    case = sample_case(runner.workspace, plan, document, runner.toolbox.catalog())
    if case is None:
        raise InputError(f"{quote(plan)} has no case with sample data that fits it.")
    talks = Conversations(runner, plan, owner)
    sent = samples_sent(talks, after, case)
    turn, start = case.each_turn[sent], None
    if after and sent:
        start = partial(talks.say_after, after)
    elif read_plan(document)[0].chat and HISTORY not in turn.inputs:
        start = partial(talks.say, fresh_name(SAMPLE))
    return start_case(runner, document, turn, start, name=plan, origin="app", pace=pace, answers=turn.answers or None)


def samples_sent(talks: Conversations, last: str | None, case: Case) -> int:
    """How many of the case's messages lead up to that turn. It is 0 if others do, or all."""
    said = [message_of(turn) for turn in islice(talks.store.back_from(last), len(case.turns))][::-1]
    return len(said) if len(said) < len(case.turns) and said == messages_of(case.written)[: len(said)] else 0
