"""Trying one step alone, with the evidence of an earlier run. Nothing is stored."""

import asyncio
from itertools import count, takewhile

from ...plan.check import examine
from ...plan.errors import InputError, StepError
from ...plan.keywords import ALL
from ...plan.limits import ITEMS_AT_ONCE
from ...plan.model import ERROR, Document, Step
from ...plan.problems import refuse_errors
from ...plan.references import ABSENT, Sourced
from ...plan.structure import Structure
from ...plan.values import Json
from ...runtime.arguments import fill_arguments
from ...runtime.attempts import Attempt, Tried, attempt
from ...runtime.bindings import Bindings
from ...runtime.failures import every_item_failed
from ...runtime.judging import Judge
from ...tools.context import CallContext, total_usage
from ...tools.files import Files
from ...tools.toolbox import Toolbox
from ..core.evidence import evidence_of
from ..model.paths import Key
from ..model.records import Run, StepRecord, blank_record
from ..model.refusals import step_refusal


async def try_step(
    toolbox: Toolbox, files: Files, run: Run, document: Document, step_id: str, lap: int | None = None
) -> StepRecord:
    """One attempt at the step as `document` now has it, reading what it read in that lap of `run` (else the last).

    Asking for the try stands for the approval that the step may need.
    """
    catalog = toolbox.catalog()
    structure, problems = examine(document, catalog)
    if reason := step_refusal(structure.plan, step_id):
        raise InputError(reason)
    if step_id not in structure.steps:
        raise InputError(f"{step_id} is a child step. Open its own plan to try it alone.")
    refuse_errors(problem for problem in problems if problem.step == step_id)
    step = structure.steps[step_id]
    earlier = run.records.get((step_id, lap)) if lap else run.latest.get(step_id)
    bindings = _bindings(structure, step, run, earlier)
    record = blank_record(step_id, lap or 1)
    record.update({"tool": step.tool, "status": "failed", "sources": bindings.sources})
    record["gathered"] = structure.gathered_by(step_id, _done_laps(run, earlier))
    unfilled: dict[str, str] = {}
    try:
        record["args"] = fill_arguments(structure, step, bindings, unfilled)
    except StepError as error:
        record["error"] = str(error)
        return record
    tries = await _call(toolbox, files, structure, step, run, record, unfilled)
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
    run: Run,
    record: StepRecord,
    unfilled: dict[str, str],
) -> list[Tried]:
    slots, evidence = asyncio.Semaphore(ITEMS_AT_ONCE), evidence_of(structure, run.root, record)

    async def call(item: int, args: dict[str, Json]) -> Tried:
        if reason := unfilled.get(str(item)):
            return Tried(Attempt(error=reason))
        async with slots:
            context = CallContext(inputs=run.setup["inputs"], files=files, evidence=evidence)
            return await attempt(toolbox, step.tool, args, context, step.timeout)

    return await asyncio.gather(*map(call, count(), record["args"] if step.for_each else [record["args"]]))


def _done_laps(run: Run, earlier: StepRecord | None) -> dict[str, int]:
    """The laps that the solver read then, and the steps outside loops that it may have come to follow since."""
    then = dict(earlier["gathered"]) if earlier else {}
    done = (each for each in run.latest.values() if each["status"] == "done")
    return {each["id"]: each["lap"] for each in done if not then or each["lap"] == 1} | then


def _before(run: Run, record: StepRecord | None) -> list[Key]:
    """The laps that were decided before that one."""
    return list(takewhile(lambda key: run.records[key] is not record, run.records))


def _bind_laps(
    structure: Structure, step: Step, run: Run, earlier: StepRecord | None, key: str, bindings: Bindings
) -> None:
    name = key.removesuffix(ALL)
    writers = structure.writers.get(name, [name])
    known = _before(run, earlier) if structure.loops_around[step.id] else run.records
    laps = [each for each in known if each[0] in writers and run.records[each]["status"] == "done"]
    bindings.values[key] = [run.records[each]["output"] for each in laps]
    bindings.sources |= {step_id + ALL: (step_id, lap) for step_id, lap in laps}


def _bindings(structure: Structure, step: Step, run: Run, earlier: StepRecord | None) -> Bindings:
    bindings, inputs = Bindings(), structure.plan.inputs | run.setup["inputs"]
    read_then = earlier["sources"] if earlier else {}
    for name in structure.lookups[step.id]:
        if name.endswith(ALL):
            _bind_laps(structure, step, run, earlier, name, bindings)
            continue
        source, is_message = structure.step_named(name), name == ERROR and step.id in structure.handlers
        is_carried = source in structure.carried[step.id]
        writers = (
            [source]
            if source
            else [each for each in structure.writers.get(name, []) if structure.precedes(each, step.id)]
        )
        saved = [key for key, record in run.records.items() if key[0] in writers and record["status"] == "done"]
        if is_carried:
            saved = [key for key in _before(run, earlier) if key in saved]
        if key := read_then.get(name) or (saved[-1] if saved else None):
            bindings.sources[name] = key
            record = run.records[key[0], key[1]]
            bindings.values[name] = (
                record["error"] if is_message else structure.catalog.sourced(record["tool"], record["output"])
            )
        elif inputs.get(name) is not None:
            bindings.values[name] = Sourced(inputs[name], "input")
        elif (
            structure.joins_any(step)
            or is_message
            or is_carried
            or (not source and name in structure.variables and structure.is_fed_back(name, step.id))
        ):
            bindings.values[name] = ABSENT
        else:
            bindings.missing[name] = f"That run has no value for #{name}."
    return bindings
