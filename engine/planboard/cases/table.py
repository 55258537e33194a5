"""Cases as a table to edit, and cases and outcomes as CSV."""

from collections.abc import Iterable, Mapping, Sequence

from ..formats.sheets import write_csv
from ..plan.errors import InputError
from ..plan.values import Json, quote
from ..run.host.runner import Runner
from ..run.inspect.table import tokens_in
from .batch import Batch
from .columns import Column, Columns
from .model import Written, name_of, part
from .outcome import with_whole_values

Cells = Mapping[str, Json]
"""By the id of their column."""

_ALWAYS = (("name",), ("expect", "result"), ("expect", "ran"), ("expect", "skipped"), ("notes",))


def editable_columns(columns: Columns, cases: Sequence[Written]) -> list[Column]:
    """Rare expectations get a column only once a case has them. Pins are edited in the YAML."""
    return [
        column
        for column in columns.all
        if column.kind not in ("equals", "contains", "json")
        and not columns.is_message(column)
        and (column.path in _ALWAYS or column.path[0] != "expect" or _is_used(column, columns, cases))
    ]


def edit_table(
    cases: Sequence[Written],
    columns: Columns,
    *,
    edited: Mapping[int, Cells],
    added: Sequence[Cells] = (),
    deleted: Iterable[int] = (),
) -> list[Written]:
    """The cases with those changes. Whatever no changed cell stands for stays as it is. Raises InputError."""
    by_id, gone = {column.id: column for column in columns.all}, set(deleted)

    def change(written: Written, cells: Cells) -> Written:
        for column, cell in ((by_id[key], cell) for key, cell in cells.items() if key in by_id):
            try:
                if (cell or "") != columns.show(column, written):
                    written = columns.put(column, written, cell)
            except InputError as error:
                raise InputError(f"Case {quote(name_of(written))}, {column.title}: {error}") from error
        return written

    kept = [change(written, edited.get(at, {})) for at, written in enumerate(cases) if at not in gone]
    return [*kept, *filter(None, (change({}, cells) for cells in added))]


def keep_both(base: Sequence[Written], mine: Sequence[Written], theirs: Sequence[Written]) -> list[Written]:
    """Their cases with my changes since `base`. A case that both have changed is there twice."""
    return [
        *(case for case in theirs if case in mine or case not in base),
        *(case for case in mine if case not in base and case not in theirs),
    ]


def cases_csv(cases: Sequence[Written], columns: Columns) -> bytes:
    """Importing it gives the same cases."""
    shown = editable_columns(columns, cases)
    answered = {column.path[-1] for column in shown if column.path[0] == "answers"}
    has_other_answers = any(part(written, "answers").keys() - answered for written in cases)
    if has_other_answers:
        shown = [column for column in shown if column.path[0] != "answers"]
    for column in columns.all:
        if column.kind == "json" and (has_other_answers or column.path != ("answers",)):
            shown += [column] * _is_used(column, columns, cases)
    rows = ([columns.show(column, written) for column in shown] for written in cases)
    return write_csv([column.title for column in shown], rows)


def outcomes_csv(runner: Runner, batch: Batch) -> bytes:
    inputs = list(batch.plan.inputs)
    head = ["Case name", "Status", "Why", *inputs, "Result", "Steps", "Sample data", "Seconds", "Tokens", "Cost", "Run"]
    rows = (
        [
            each.name,
            each.status,
            " ".join(each.reasons),
            *(each.inputs.get(name) for name in inputs),
            each.result,
            " → ".join(visit.step for visit in each.trail),
            "yes" if each.sample else "no",
            each.seconds and round(each.seconds, 4),
            tokens_in(each.usage),
            each.usage and each.usage["cost"],
            each.run,
        ]
        for each in (with_whole_values(runner, outcome) for outcome in batch.outcomes)
    )
    return write_csv(head, rows)


def _is_used(column: Column, columns: Columns, cases: Sequence[Written]) -> bool:
    return any(columns.show(column, written) for written in cases)
