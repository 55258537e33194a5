"""Commands that read past runs."""

from dataclasses import asdict
from datetime import datetime
from typing import get_args

import click

from ..plan.values import as_text, quote
from ..run.inspect.compare import compare, quoted_apart
from ..run.inspect.table import every_step, proposed_args, tokens_in
from ..run.inspect.wording import text_of
from ..run.model.events import RunStatus
from ..run.model.records import Run, StepRecord
from .console import DONE, Console, command
from .following import outcome, step_line

_LISTED = 50
_CELL, _LINE = 40, 160


@command
@click.option("--search", default="", help="Words in the id, name, inputs, result or error.")
@click.option("--status", type=click.Choice(get_args(RunStatus)))
@click.option("--limit", type=click.IntRange(1, 10**9), help=f"How many. By default {_LISTED}, or with --json all.")
def runs(console: Console, search: str, status: str | None, limit: int | None) -> int:
    """List runs, newest first."""
    found = console.runner.runs(search=search, status=status, limit=limit or (10**9 if console.as_json else _LISTED))
    console.print_json([asdict(each) for each in found])
    rows = [
        (
            each.run,
            f"{datetime.fromtimestamp(each.created):%Y-%m-%d %H:%M}",
            each.status,
            each.name,
            quote(each.error or each.result) if each.error or each.result else "",
        )
        for each in found
    ]
    console.print_table([("RUN", "STARTED", "STATUS", "PLAN", "RESULT"), *rows] if rows else [("No runs.",)])
    return DONE


@command
@click.argument("run_id", metavar="RUN")
def show(console: Console, run_id: str) -> int:
    """Show a run's steps, evidence and result."""
    run = console.runner.load(run_id)
    console.print_json(run.as_json())
    for frame, record in every_step(run, run.root):
        console.print(step_line(frame.key(record)[0], record))
        if proposed := proposed_args(record):
            console.print(f"{'':9} called with {quote(record['args'], 80)}, corrected from {quote(proposed, 80)}")
    console.print(outcome(console, run))
    console.print(_spent(run))
    if run.status == "done":
        console.print(f"Result: {as_text(run.result)}")
    return DONE


@command
@click.argument("first", metavar="RUN")
@click.argument("second", metavar="RUN")
def diff(console: Console, first: str, second: str) -> int:
    """Compare two runs: where they first differ, their routes, changed words, time and cost."""
    both = compare(console.runner.load(first), console.runner.load(second))
    console.print_json(both.as_json())
    console.print(
        f"First difference: {both.first_difference.sentence}" if both.first_difference else "No step differs."
    )
    sides = (both.left, both.right)
    results = quoted_apart(both.left.result, both.right.result, _CELL)
    differing = {pair.step + f" (lap {pair.lap})" * (pair.lap > 1): pair for pair in both.pairs if pair.differs}
    console.print_table(
        [
            ("", first, second),
            *((f"input {name}", *quoted_apart(*values, _CELL)) for name, values in both.inputs.items()),
            *((name, *_cells(pair.left, pair.right)) for name, pair in differing.items()),
            (
                "result",
                *(text if run.status == "done" else run.status for run, text in zip(sides, results, strict=True)),
            ),
            ("spent", *map(_spent, sides)),
        ]
    )
    for name, pair in differing.items():
        for aspect, (before, after) in pair.changes(_LINE).items():
            lines = f"- {text_of(before, '[-', '-]')}", f"+ {text_of(after, '{+', '+}')}"
            console.print("\n".join([f"\n{name}, {aspect}:", *(each.replace("\n", "\\n") for each in lines)]))
    return DONE


def _cells(left: StepRecord | None, right: StepRecord | None) -> list[str]:
    outputs = quoted_apart(left and left["output"], right and right["output"], _CELL)
    return [_cell(record, output) for record, output in zip((left, right), outputs, strict=True)]


def _cell(record: StepRecord | None, output: str) -> str:
    if record is None:
        return "-"
    route = f" -> {', '.join(record['to'])}" if record["to"] else ""
    return (output if record["status"] == "done" else record["status"]) + route


def _spent(run: Run) -> str:
    parts = ["not ended" if run.seconds is None else f"{run.seconds:.2f} s"]
    if usage := run.usage:
        tokens, cost = tokens_in(usage), usage["cost"]
        parts.append("tokens unknown" if tokens is None else f"{tokens:,} tokens")
        parts.append("cost unknown" if cost is None else f"${cost:.4f}")
    return ", ".join(parts)
