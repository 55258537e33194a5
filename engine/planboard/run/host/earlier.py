"""What a step, as the plan now has it, would read from an earlier run."""

from dataclasses import replace
from itertools import takewhile

from ...plan.errors import InputError
from ...plan.keywords import ALL
from ...plan.model import ERROR, ITEM, Step
from ...plan.references import ABSENT, unsourced
from ...plan.structure import Structure
from ...runtime.bindings import Bindings
from ...runtime.inputs import as_input
from ..model.paths import Key, segments
from ..model.records import Frame, Run, StepRecord


def entered_at(structure: Structure, run: Run, prefix: str) -> tuple[Structure, Frame]:
    """The group that the prefix leads into, with the outer values that its steps now read as its inputs."""
    frame = run.root
    for step_id, lap, item in segments(prefix)[:-1]:
        if step_id not in structure.groups:
            raise InputError(f"That is a child step of {step_id}. Open its own plan to try it alone.")
        record, group = frame.records.get((step_id, lap or 1)), structure.steps[step_id]
        if (inner := record and run.frame_under(frame, record, item)) is None:
            raise InputError(f"That run did not come to the steps of {step_id}.")
        read = bindings_at(structure, group, frame, record).values
        around = {
            key: unsourced(each) for key, each in read.items() if each is not ABSENT and not (item and key == ITEM)
        }
        structure = Structure.of(structure.group_documents[step_id], structure.catalog)
        frame = replace(inner, inputs=inner.inputs | around)
    return structure, frame


def bindings_at(structure: Structure, step: Step, frame: Frame, earlier: StepRecord | None) -> Bindings:
    bindings, inputs = Bindings(), structure.plan.inputs | frame.inputs
    read_then = earlier["sources"] if earlier else {}
    for name in structure.lookups[step.id]:
        if name.endswith(ALL) and name not in inputs:
            _bind_laps(structure, step, frame, earlier, name, bindings)
            continue
        source, is_message = structure.step_named(name), name == ERROR and step.id in structure.handlers
        is_carried = source in structure.carried[step.id]
        writers = (
            [source]
            if source
            else [each for each in structure.writers.get(name, []) if structure.precedes(each, step.id)]
        )
        saved = [key for key, record in frame.records.items() if key[0] in writers and record["status"] == "done"]
        if is_carried:
            saved = [key for key in _before(frame, earlier) if key in saved]
        if key := read_then.get(name) or (saved[-1] if saved else None):
            bindings.sources[name] = key
            record = frame.records[key[0], key[1]]
            bindings.values[name] = (
                record["error"] if is_message else structure.catalog.sourced(record["tool"], record["output"])
            )
        elif inputs.get(name) is not None:
            bindings.values[name] = as_input(structure.plan, name, inputs[name])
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


def _bind_laps(
    structure: Structure, step: Step, frame: Frame, earlier: StepRecord | None, key: str, bindings: Bindings
) -> None:
    name = key.removesuffix(ALL)
    writers = structure.writers.get(name, [name])
    known = _before(frame, earlier) if structure.loops_around[step.id] else frame.records
    laps = [each for each in known if each[0] in writers and frame.records[each]["status"] == "done"]
    bindings.values[key] = [frame.records[each]["output"] for each in laps]
    bindings.sources |= {step_id + ALL: (step_id, lap) for step_id, lap in laps}


def _before(frame: Frame, record: StepRecord | None) -> list[Key]:
    """The laps that were decided before that one."""
    return list(takewhile(lambda key: frame.records[key] is not record, frame.records))
