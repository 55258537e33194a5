"""Asking a model to change a plan as an instruction says, and asking again while the change has problems."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial

from ..formats import planfile
from ..formats.opened import PLAN_FILE, Opened
from ..formats.opening import checked
from ..plan.errors import InputError
from ..plan.problems import Problem, errors_in
from ..plan.signature import Catalog
from ..tools.context import CallContext, CutOff
from ..tools.threads import on_thread
from ..tools.toolbox import Toolbox
from . import revising_prompt as prompt
from .amendments import amended, split_reply
from .offer import require_model
from .planning import CORRECTIONS

INSTRUCTION_LENGTH = 20_000
PLAN_LENGTH = 200_000
"""A longer plan fits the context of few models."""


@dataclass(frozen=True)
class Revision:
    explanation: str
    text: str
    """The whole plan as it would be. It is the old text if the model proposes no change."""
    opened: Opened
    problems: list[Problem] = field(default_factory=list)
    """Those that the plan did not have before."""


async def revise(
    instruction: str,
    text: str,
    before: Opened,
    toolbox: Toolbox,
    context: CallContext,
    *,
    run: str = "",
    model: str | None = None,
) -> Revision:
    """The first change that adds no problem, or else the one that adds the fewest. `run` tells of a run in words.

    Raises InputError before any request, or if no reply could be read, and StepError if the model fails.
    """
    catalog = await on_thread(lambda: _vetted(instruction, text, toolbox, model))
    opening = prompt.opening(instruction, _as_file(text, before), before.problems, catalog, run)
    tries: list[Revision] = []
    correction: prompt.Messages = []
    for _ in range(CORRECTIONS + 1):
        try:
            reply = await toolbox.chat([*opening, *correction], context, model=model)
            revision = await on_thread(partial(_read, reply, text, before, catalog))
        except CutOff as cut:
            reply, reasons = cut.text, ["The reply was cut off. Write only the steps that change."]
        except InputError as error:
            reasons = [str(error)]
        else:
            # The words of a later reply are about the correction, and no longer answer the person.
            tries.append(replace(revision, explanation=(tries[0].explanation if tries else "") or revision.explanation))
            if not (reasons := [each.message for each in revision.problems]):
                break
        correction = prompt.correction(reply, reasons)
    if not tries:
        raise InputError(f"The model's change could not be read, so nothing was changed. {reasons[0]}")
    return min(reversed(tries), key=lambda each: (len(errors_in(each.problems)), len(each.problems)))


def _vetted(instruction: str, text: str, toolbox: Toolbox, model: str | None) -> Catalog:
    if not instruction.strip():
        raise InputError("The instruction is empty. Say what should change.")
    for subject, given, most in (("instruction", instruction, INSTRUCTION_LENGTH), ("plan", text, PLAN_LENGTH)):
        if len(given) > most:
            raise InputError(f"The {subject} is longer than {most:,} characters, which is too long for the model.")
        toolbox.secrets.refuse(given, f"The {subject}")
    require_model(toolbox, model)
    return toolbox.catalog()


def _as_file(text: str, opened: Opened) -> str:
    return text if opened.dialect == PLAN_FILE else planfile.write(opened.document)


def _read(reply: str, text: str, before: Opened, catalog: Catalog) -> Revision:
    explanation, amendment = split_reply(reply)
    document = before.document if amendment is None else amended(before.document, amendment)
    if repr(document) == repr(before.document):
        return Revision(explanation, text, before)
    written = planfile.write(document, over=_as_file(text, before))
    opened = checked(planfile.read(written), catalog)
    had = Counter((each.code, each.step) for each in before.problems)
    had.subtract((each.code, each.step) for each in opened.problems)
    return Revision(explanation, written, opened, [each for each in opened.problems if had[each.code, each.step] < 0])
