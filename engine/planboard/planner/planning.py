"""Asking a model for a plan, and asking again while the plan has problems."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ..formats.opened import Opened
from ..formats.opening import lasting_document
from ..plan.errors import InputError, StepError
from ..plan.model import Document
from ..plan.problems import Problem, errors_in
from ..plan.signature import Catalog
from ..tools.context import CallContext, CutOff, Exchange
from ..tools.threads import on_thread
from ..tools.toolbox import Toolbox
from . import prompt
from .offer import chosen_tools, require_model
from .review import draft, review, to_mend

CORRECTIONS = 2
TASK_LENGTH = 100_000
_DRAFT_LENGTH = 20_000
"""A reply is read anew for each draft, so one that runs on past this shows no more until it ends."""


@dataclass(frozen=True)
class Planned:
    document: Document
    """The check refuses it for each error in `problems`, also once it is saved."""
    problems: list[Problem]
    """Their lines are those of `text`."""
    text: str
    """The reply that the plan was read from."""
    exchanges: list[Exchange]
    """Every request that was made."""


async def make_plan(
    task: str,
    toolbox: Toolbox,
    *,
    routed: bool = False,
    tools: Iterable[str] | None = None,
    model: str | None = None,
    on_draft: Callable[[Document], None] | None = None,
    on_thinking: Callable[[str], None] = lambda thinking: None,
) -> Planned:
    """The first plan that has no problem, or else the one with the fewest. Nothing is run.

    Raises InputError before any request, and StepError if the model gives no reply at all.
    """
    task = task.strip()
    if not task:
        raise InputError("The task is empty. Say what the plan should find out or do.")
    if len(task) > TASK_LENGTH:
        raise InputError(f"The task is longer than {TASK_LENGTH:,} characters. Put its material in the docs folder.")
    catalog = await on_thread(toolbox.catalog)
    await on_thread(lambda: require_model(toolbox, model))
    offered = await on_thread(lambda: chosen_tools(toolbox, tools))
    opening = prompt.opening(task, offered, routed=routed)
    context = CallContext(on_thinking=on_thinking)
    tries: list[tuple[Opened, str]] = []
    correction: prompt.Messages = []
    while len(tries) <= CORRECTIONS:
        if on_draft:
            context.on_text = _Drafts(task, catalog, on_draft).take
        try:
            text, cut_off = await toolbox.chat([*opening, *correction], context, model=model), False
        except CutOff as cut:
            text, cut_off = cut.text, True
        except StepError:
            if not tries:
                raise
            break  # a plan to mend is worth more than the error, which its exchange keeps
        opened = review(text, task, catalog, offered, cut_off=cut_off)
        tries.append((opened, text))
        if not (reasons := to_mend(opened)):
            break
        correction = prompt.correction(text, reasons, task)
    best, text = min(reversed(tries), key=lambda each: _badness(each[0]))
    return Planned(lasting_document(best, catalog), best.problems, text, context.exchanges)


def _badness(opened: Opened) -> tuple[bool, int, int]:
    return not opened.document["steps"], len(errors_in(opened.problems)), len(to_mend(opened))


@dataclass
class _Drafts:
    task: str
    catalog: Catalog
    show: Callable[[Document], None]
    read_to: int = 0
    shown: int = 0

    def take(self, text: str) -> None:
        if len(text) < self.read_to:  # what came so far was reasoning, or the request is being made again
            self.read_to = self.shown = 0
            self.show({})
        new, self.read_to = text[self.read_to :], len(text)
        if len(text) > _DRAFT_LENGTH or not any(closer in new for closer in "])}】）\n"):
            return
        document = draft(text, self.task, self.catalog)
        if document and len(document["steps"]) > self.shown:
            self.shown = len(document["steps"])
            self.show(document)
