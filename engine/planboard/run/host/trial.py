"""Trying one step alone, with the evidence of an earlier run. Nothing is stored."""

import asyncio
from itertools import count

from ...plan.check import examine
from ...plan.errors import InputError, StepError
from ...plan.limits import ITEMS_AT_ONCE
from ...plan.model import Document, Step
from ...plan.problems import refuse_errors
from ...plan.structure import Structure
from ...plan.values import Json
from ...runtime.arguments import fill_arguments
from ...runtime.attempts import Attempt, Tried, attempt
from ...runtime.calls import every_item_failed
from ...runtime.judging import Judge
from ...tools.context import CallContext, total_usage
from ...tools.files import Files, MemoryFiles
from ...tools.services.models import MODEL_OVERRIDE
from ...tools.toolbox import Toolbox
from ..core.evidence import evidence_of
from ..model.paths import general_name, split
from ..model.records import Frame, Run, StepRecord, blank_record
from ..model.refusals import step_refusal
from .earlier import bindings_at, entered_at


async def try_step(
    toolbox: Toolbox, run: Run, document: Document, step_id: str, lap: int | None = None, *, files: Files | None = None
) -> StepRecord:
    """One attempt at the step as `document` now has it, reading what it read in that lap of `run` (else the last).

    Asking for the try stands for the approval that the step may need.
    """
    catalog, files = toolbox.catalog(), files or MemoryFiles()
    MODEL_OVERRIDE.set(run.setup.get("model"))
    structure, problems = examine(document, catalog)
    if reason := step_refusal(structure.plan, step_id):
        raise InputError(reason)
    refuse_errors(problem for problem in problems if problem.step == general_name(step_id))
    prefix, step_id = split(step_id)
    structure, frame = entered_at(structure, run, prefix)
    step = structure.steps[step_id]
    earlier = frame.records.get((step_id, lap)) if lap else frame.latest.get(step_id)
    bindings = bindings_at(structure, step, frame, earlier)
    record = blank_record(step_id, lap or 1)
    record.update({"tool": step.tool, "status": "failed", "sources": bindings.sources})
    record["gathered"] = structure.gathered_by(step_id, _done_laps(frame, earlier))
    unfilled: dict[str, str] = {}
    try:
        record["args"] = fill_arguments(structure, step, bindings, unfilled)
    except StepError as error:
        record["error"] = str(error)
        return record
    tries = await _call(toolbox, files, structure, step, frame, record, unfilled)
    attempts = [tried.attempt for tried in tries]
    usages = [usage for tried in tries for usage in tried.usages]
    record["calls"] = {str(index) if step.for_each else "": {"attempts": [each]} for index, each in enumerate(attempts)}
    record["started"] = min((each["started"] for each in attempts if "started" in each), default=None)
    record["ended"] = max((each["ended"] for each in attempts if "ended" in each), default=None)
    errors = {str(index): each["error"] for index, each in enumerate(attempts) if "error" in each}
    if not step.spares_items:
        record["error"] = next(iter(errors.values()), None)
    else:
        record["error"] = every_item_failed(errors["0"]) if errors and len(errors) == len(tries) else None
        for item, reason in errors.items():
            record["calls"][item]["error"] = reason
    if record["error"] is None:
        listed = [tried.output for tried in tries if "error" not in tried.attempt or step.item_errors == "blank"]
        output = listed if step.for_each else listed[0]
        judge = Judge(toolbox, catalog, structure.names_at(step, in_args=False), bindings, step.timeout)
        judge.context.files = files
        judged = await judge.judge(step, output, frozenset(), given=False, forced=None)
        usages += [exchange["usage"] for exchange in judged.exchanges]
        record.update({"output": output, "produced": True, "error": judged.miss or judged.error})
        record.update({"rules": judged.rules, "rule": judged.rule, "judging": judged.exchanges})
    if record["error"] is None:
        record.update({"status": "done", "to": [] if record["rule"] is None else list(step.rules[record["rule"]].to)})
    record["usage"] = total_usage(usages)
    return record


async def _call(
    toolbox: Toolbox,
    files: Files,
    structure: Structure,
    step: Step,
    frame: Frame,
    record: StepRecord,
    unfilled: dict[str, str],
) -> list[Tried]:
    slots, evidence = asyncio.Semaphore(ITEMS_AT_ONCE), evidence_of(structure, frame, record)

    async def call(item: int, args: dict[str, Json]) -> Tried:
        if reason := unfilled.get(str(item)):
            return Tried(Attempt(error=reason))
        async with slots:
            context = CallContext(inputs=frame.inputs, files=files, evidence=evidence)
            return await attempt(toolbox, step.tool, args, context, step.timeout)

    return await asyncio.gather(*map(call, count(), record["args"] if step.for_each else [record["args"]]))


def _done_laps(frame: Frame, earlier: StepRecord | None) -> dict[str, int]:
    """The laps that the solver read then, and the steps outside loops that it may have come to follow since."""
    then = dict(earlier["gathered"]) if earlier else {}
    done = (each for each in frame.latest.values() if each["status"] == "done")
    return {each["id"]: each["lap"] for each in done if not then or each["lap"] == 1} | then
