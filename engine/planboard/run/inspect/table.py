"""A run's evidence as rows, and as files to download."""

import csv
import io
import json
from dataclasses import astuple, dataclass, fields

from ...plan.values import Json, as_number, as_text
from ...tools.context import Usage
from ..model.records import Run, StepRecord

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


@dataclass(frozen=True)
class Row:
    """One step in one lap. None is unknown, or does not apply."""

    step: str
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


def rows(run: Run) -> list[Row]:
    steps = {step["id"]: step for step in run.setup["plan"]["steps"]}
    return [_row(record, steps[record["id"]]) for record in run.steps]


def _row(record: StepRecord, step: dict[str, Json]) -> Row:
    args, usage = record["args"], record["usage"]
    sole = next(iter(args.values())) if isinstance(args, dict) and len(args) == 1 else args
    return Row(
        step=record["id"],
        lap=record["lap"],
        name=as_text(step.get("name") or ""),
        tool=record["tool"] or step["tool"],
        status=record["status"],
        marks=" ".join(record["marks"]),
        input=as_text(sole) if args else "",
        output=as_text(record["output"]) if has_output(record) else "",
        error=record["error"] or "",
        route=", ".join(record["to"]),
        seconds=seconds_between(record["started"], record["ended"]),
        tokens=tokens_in(usage),
        cost=usage["cost"] if usage else None,
        why=record["why"],
    )


def has_output(record: StepRecord) -> bool:
    return record["status"] == "done" or (record["status"] == "paused" and record["produced"])


def seconds_between(started: float | None, ended: float | None) -> float | None:
    return None if started is None or ended is None else round(ended - started, 4)


def tokens_in(usage: Usage | None) -> int | None:
    if usage is None or usage["input_tokens"] is None or usage["output_tokens"] is None:
        return None
    return usage["input_tokens"] + usage["output_tokens"]


def safe_cell(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet would take it for a formula. A negative number stays one."""
    risky = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(_FORMULA_STARTS)
    return f"'{text}" if risky and as_number(text) is None else text


def to_csv(run: Run) -> bytes:
    """With a byte order mark, without which Excel does not read UTF-8."""
    file = io.StringIO()
    # Every text is quoted, so that a spreadsheet that also splits at semicolons finds no formula after one.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(field.name for field in fields(Row))
    for row in rows(run):
        writer.writerow(safe_cell(cell) if isinstance(cell, str) else cell for cell in astuple(row))
    return file.getvalue().encode("utf-8-sig")


def to_json(run: Run) -> bytes:
    return json.dumps(run.as_json(), ensure_ascii=False, indent=2).encode()
