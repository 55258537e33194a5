"""A run's evidence as rows, and as files to download."""

import json
from collections.abc import Iterator
from dataclasses import astuple, dataclass, fields

from ...formats.sheets import write_csv
from ...plan.model import GROUP
from ...plan.values import Json, as_text
from ...tools.context import Usage
from ..model.records import Frame, Run, StepRecord


@dataclass(frozen=True)
class StepRow:
    """One step in one lap. None is unknown, or does not apply."""

    step: str
    """Its id, or a child's path."""
    lap: int
    name: str
    tool: str
    status: str
    marks: str
    input: str
    output: str
    error: str
    route: str
    seconds: float | None
    tokens: int | None
    cost: float | None
    why: str
    proposed: str
    """The input before a person corrected it on approval."""


def rows(run: Run) -> list[StepRow]:
    plans = [run.setup["plan"], *(inner["plan"] for inner in run.plans.values())]
    steps = {id(plan): {step["id"]: step for step in plan["steps"]} for plan in plans}
    return [_row(frame, each, steps[id(frame.plan)][each["id"]]) for frame, each in every_step(run, run.root)]


def every_step(run: Run, frame: Frame) -> Iterator[tuple[Frame, StepRecord]]:
    """Each step followed by its children. Unlike `Run.walk` it has the pending ones."""
    for record in frame.steps:
        yield frame, record
        for child in run.children(frame, record):
            yield from every_step(run, child)


def _row(frame: Frame, record: StepRecord, step: dict[str, Json]) -> StepRow:
    usage = record["usage"]
    return StepRow(
        step=frame.key(record)[0],
        lap=record["lap"],
        name=as_text(step.get("name") or ""),
        tool=record["tool"] or step.get("tool", GROUP),
        status=record["status"],
        marks=" ".join(record["marks"]),
        input=_input(record["args"]),
        output=as_text(record["output"]) if has_output(record) else "",
        error=record["error"] or "",
        route=", ".join(record["to"]),
        seconds=seconds_between(record["started"], record["ended"]),
        tokens=tokens_in(usage),
        cost=usage["cost"] if usage else None,
        why=record["why"],
        proposed=_input(proposed_args(record)),
    )


def proposed_args(record: StepRecord) -> Json:
    """The arguments as the plan filled them in, or None unless a person corrected them on approval."""
    proposed = {item: call["proposed"] for item, call in record["calls"].items() if "proposed" in call}
    if proposed and isinstance(record["args"], list):
        return [proposed.get(str(item), args) for item, args in enumerate(record["args"])]
    return proposed.get("")


def shown_args(args: Json) -> Json:
    """A sole argument needs no name."""
    return next(iter(args.values())) if isinstance(args, dict) and len(args) == 1 else args


def _input(args: Json) -> str:
    return as_text(shown_args(args)) if args else ""


def has_output(record: StepRecord) -> bool:
    return record["status"] == "done" or (record["status"] == "paused" and record["produced"])


def seconds_between(started: float | None, ended: float | None) -> float | None:
    return None if started is None or ended is None else round(ended - started, 4)


def tokens_in(usage: Usage | None) -> int | None:
    if usage is None or usage["input_tokens"] is None or usage["output_tokens"] is None:
        return None
    return usage["input_tokens"] + usage["output_tokens"]


def to_csv(run: Run) -> bytes:
    return write_csv((field.name for field in fields(StepRow)), map(astuple, rows(run)))


def to_json(run: Run) -> bytes:
    return json.dumps(run.as_json(), ensure_ascii=False, indent=2).encode()
