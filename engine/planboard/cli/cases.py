"""The command that tests a plan against its cases."""

import sys
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from ..api import load
from ..cases.batch import Batch
from ..cases.batches import AT_ONCE, Batches
from ..cases.changes import Changes, compare_batches, count_cases, first_difference
from ..cases.columns import Columns
from ..cases.file import parse_cases, refuse_malformed
from ..cases.importing import TABLES, Table, read_upload
from ..cases.model import Case, read_cases
from ..cases.report import batch_json, changes_json, coverage_shortfall, junit
from ..cases.side_by_side import SideBySide
from ..cases.variants import CURRENT, ModelSteps, Side, Variant, stored_version
from ..formats.opening import WrongEncoding, decode
from ..plan import limits
from ..plan.errors import InputError
from ..plan.model import Document
from ..plan.problems import InvalidPlan
from ..plan.read import read_plan
from ..run.host.inner_plans import InnerPlans
from ..store.files import write_atomically, writing
from ..store.plan_names import CASES
from ..store.plans import PlanStore
from .console import DONE, FAILED, Console, command
from .interrupts import on_interrupt
from .sides import UNPIN, print_sides, spent

_CHANGES_LISTED = 20


@command
@click.argument("file")
@click.argument("cases_file", metavar="[CASES]", required=False)
@click.option("--junit", "report", metavar="FILE", help="Write a JUnit XML report.")
@click.option(
    "--min-coverage", type=click.FloatRange(0, 100), metavar="PERCENT", help="Fail if fewer routes are taken."
)
@click.option("--against", metavar="BATCH", help="Compare with this batch, not with the last one.")
@click.option(
    "-j", "--jobs", type=click.IntRange(1, limits.CASES_AT_ONCE), default=AT_ONCE, help="How many cases run at once."
)
@click.option(
    "--model", "models", metavar="NAME", multiple=True, help="Ask this model at every step. Give two to compare them."
)
@click.option(
    "--plan-version",
    "versions",
    metavar="VERSION",
    multiple=True,
    help="Run this version: its number, current, or another plan file. Give two to compare them.",
)
@click.option("--call-pinned", is_flag=True, help="Ask the model also at steps that a case pins.")
@click.option("--task", help="The task that a ReWOO plan answers.")
@click.option("--encoding", metavar="NAME", help="Of a CASES file that is not UTF-8, such as windows-1252 or gbk.")
def test(
    console: Console,
    file: str,
    cases_file: str | None,
    report: str | None,
    min_coverage: float | None,
    against: str | None,
    jobs: int,
    models: tuple[str, ...],
    versions: tuple[str, ...],
    call_pinned: bool,
    task: str | None,
    encoding: str | None,
) -> int:
    """Run a plan's cases, and say which fail and which routes none takes.

    CASES is a YAML, CSV, xlsx or JSON Lines file. The default is NAME.cases.yaml beside the plan.
    """
    plan = load(file, workspace=console.workspace.root, task=task)
    plan.check()
    if min_coverage is not None and 0 < min_coverage < 1:
        raise InputError(f"--min-coverage is a percentage. For {min_coverage:.0%}, write {100 * min_coverage:g}.")
    cases = _read(console, Path(cases_file or Path(file).with_suffix(f"{CASES}.yaml")), plan.document, encoding)
    sides = _sides(console, Path(file), Side(Variant(calls_pinned=call_pinned), plan.document, cases), models, versions)
    if against and len(sides) > 1:
        raise InputError("Two sides are compared with each other, so leave out --against.")
    batches = Batches(console.runner, plan.name, Path(file))
    earlier = batches.get(against) if against else None
    started = batches.start_sides(sides, at_once=jobs)
    _follow(started)
    shortfalls = [coverage_shortfall(batch, min_coverage or 0) for batch in started]
    if report:
        with writing(report):
            write_atomically(Path(report), junit(started, min_coverage))
    if len(started) > 1:
        print_sides(console, SideBySide(console.runner.toolbox, *started))
    else:
        _report(console, started[0], earlier or batches.before(started[0]))
    for sentence in filter(None, (*(batch.error for batch in started), *shortfalls)):
        console.say(sentence)
    return DONE if all(batch.tally.passed == len(cases) for batch in started) and not any(shortfalls) else FAILED


def _sides(console: Console, file: Path, usual: Side, models: Sequence[str], versions: Sequence[str]) -> list[Side]:
    """A model or version that is given once holds for both sides."""
    if max(len(models), len(versions)) > 2:
        raise InputError("At most two models or versions run side by side.")
    plans = [_version(console, file, usual, each) for each in versions] or [usual]
    named: Sequence[str | None] = models or [None]
    ends = [(plans[end], named[end]) for end in (0, -1)[: max(len(plans), len(named))]]
    return [replace(side, variant=replace(side.variant, model=model)) for side, model in ends]


def _version(console: Console, file: Path, usual: Side, version: str) -> Side:
    if version.casefold() == CURRENT:
        return usual
    store, toolbox = PlanStore(console.workspace), console.runner.toolbox
    if not version.isdecimal():
        (plan := load(version, workspace=console.workspace.root)).check()
        document = plan.document
    elif store.owns(file):
        document, version = stored_version(store, file.stem, int(version), toolbox.catalog()), f"version {version}"
    else:
        raise InputError(f"{file} is not in the workspace's plans/, so it has no versions. Name another plan file.")
    cases = read_cases([each.written for each in usual.cases], document, toolbox.catalog(), InnerPlans(toolbox).plan_of)
    cases = [replace(case, folder=usual.cases[0].folder) for case in cases]
    return Side(replace(usual.variant, version=version), document, cases)


def _report(console: Console, batch: Batch, earlier: Batch | None) -> None:
    changes = compare_batches(earlier, batch) if earlier else None
    if console.as_json:
        console.print_json({**batch_json(batch), "changes": changes and changes_json(console.runner, changes)})
    else:
        _print(console, batch, changes)
    if batch.variant.model:
        toolbox = console.runner.toolbox
        askers = ModelSteps(batch.plan, toolbox.catalog(), InnerPlans(toolbox).plan_of)
        if pinned := dict.fromkeys(step for each in batch.outcomes for step in each.pinned if step in askers):
            console.say(f"{batch.variant.model} was not asked where a case pins {', '.join(pinned)}. {UNPIN}")


def _read(console: Console, path: Path, document: Document, encoding: str | None) -> list[Case]:
    text, inner = "", InnerPlans(console.runner.toolbox).plan_of
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
        if path.suffix.lower() in TABLES:
            columns = Columns(read_plan(document)[0], inner)
            upload = read_upload(path.name, data, columns, encoding)
            written = upload.cases
            for table in (Table.of(sheet, columns) for sheet in upload.sheets[:1]):
                written = table.cases(table.named())
                for remark in table.remarks(table.named()):
                    console.say(f"{path}: {remark}")
        else:
            written = parse_cases(text := decode(data, encoding))
        if not written:
            raise InputError("The file holds no cases.")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except WrongEncoding as error:
        advice = "Name its encoding, as in --encoding windows-1252 or --encoding gbk, or save it as UTF-8."
        raise InputError(f"{path}: {error.cause} {advice}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    cases = read_cases(written, document, console.runner.toolbox.catalog(), inner)
    try:
        refuse_malformed(cases, text)
    except InvalidPlan:
        console.say(f"In {path}:")
        raise
    return [replace(case, folder=path.parent) for case in cases]


def _follow(batches: Sequence[Batch]) -> None:
    """Ctrl-C stops the batches, and what has run is still reported."""
    total, interrupted = sum(batch.tally.total for batch in batches), threading.Event()
    with on_interrupt(interrupted.set):
        # The bar hides the cursor, so it must be gone before a second Ctrl-C ends the process.
        with click.progressbar(length=total, file=sys.stderr, show_pos=True, hidden=not sys.stderr.isatty()) as bar:
            has_ended = False
            while not (has_ended or interrupted.is_set()):
                has_ended = all(batch.settles(within=0.1) for batch in batches)
                bar.update(sum(len(batch.outcomes) for batch in batches) - bar.pos)
        for batch in () if has_ended else batches:
            batch.stop()
        while not all(batch.settles(within=0.25) for batch in batches):
            pass


def _print(console: Console, batch: Batch, changes: Changes | None) -> None:
    for outcome in batch.outcomes:
        console.print(f"{outcome.status:7} {outcome.name}{'  [sample data]' * outcome.sample}")
        for line in [*outcome.reasons, *[f"planboard show {outcome.run}"] * bool(outcome.reasons and outcome.run)]:
            console.print(f"        {line}")
    if changes and changes.pairs:
        console.print(f"\nAgainst batch {changes.against.id}: {changes.headline}")
        for change in changes.changed[:_CHANGES_LISTED]:
            console.print(f"  {change.after.name}: {first_difference(console.runner, change)}")
        if more := changes.changed[_CHANGES_LISTED:]:
            console.print(f"  --json lists the other {count_cases(len(more))}.")
    tally, coverage = batch.tally, batch.coverage
    console.print(f"\nRoutes taken: {coverage.taken} of {coverage.total}.")
    for route in coverage.missed:
        console.print(f"  Never taken: {route.sentence}: {route.label}")
    figures = [
        f"{tally.passed:,} passed",
        f"{tally.failed:,} failed",
        *[f"{tally.not_run:,} not run"] * bool(tally.not_run),
    ]
    console.print(f"{', '.join(figures)} ({spent(batch.seconds or 0, batch.usage)}). Batch {batch.id}.")
