"""Which cases would take another route under a changed plan, found with no call that has effects."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ..plan.errors import InputError
from ..plan.model import Document, written_steps
from ..plan.values import Json
from ..run.host.new_run import Options
from ..run.host.rehearsal import rehearse
from ..run.host.runner import Runner
from ..run.model.paths import segments
from ..run.model.records import Run
from ..store.journal import UnknownRun
from .batches import Batches
from .model import Case, Written, digest, part, read_cases
from .outcome import start_case

_SECONDS = 20.0


@dataclass(frozen=True)
class Rerouted:
    case: str
    gained: list[str]
    """The steps that it would now come to."""
    lost: list[str]
    asks: list[str]
    """The steps that would now wait for a person."""


@dataclass
class CasesPreview:
    rerouted: list[Rerouted] = field(default_factory=list)
    same: int = 0
    unknown: list[str] = field(default_factory=list)
    """The cases that need a model, a service or a person before their route is known, or that do not fit a plan."""


@dataclass(frozen=True)
class _Route:
    reached: list[str]
    missed: set[str]
    """The steps that it is known not to come to."""
    asks: list[str]
    is_whole: bool


def preview_cases(
    runner: Runner, cases: Sequence[Written], batches: Batches, before: Document, after: Document
) -> CasesPreview:
    """A case's calls are answered by its pins, and by its run in the last batch where they would be the same."""
    catalog, preview, deadline = runner.toolbox.catalog(), CasesPreview(), time.monotonic() + _SECONDS
    last = batches.latest()
    runs = {each.case_digest: each.run for each in last.outcomes} if last else {}
    steps = {*written_steps(before), *written_steps(after)}
    for old, new in zip(read_cases(cases, before, catalog), read_cases(cases, after, catalog), strict=True):
        then = now = None
        if not old.turns and time.monotonic() < deadline:
            earlier = _loaded(runner, runs.get(digest(old.written)))
            then, now = (_route(runner, *each, earlier, steps) for each in ((before, old), (after, new)))
        if then and now and (change := _change(old.name, then, now)):
            preview.rerouted.append(change)
        elif then and now and then.is_whole and now.is_whole:
            preview.same += 1
        else:
            preview.unknown.append(old.name)
    return preview


def _loaded(runner: Runner, run_id: str | None) -> Run | None:
    with suppress(UnknownRun):
        return runner.load(run_id) if run_id else None
    return None


def _change(name: str, then: _Route, now: _Route) -> Rerouted | None:
    gained, lost = ([step for step in one.reached if step in other.missed] for one, other in ((now, then), (then, now)))
    asks = [step for step in now.asks if step not in then.asks and (step in then.reached or step in gained)]
    return Rerouted(name, gained, lost, asks) if gained or lost or asks else None


def _route(runner: Runner, document: Document, case: Case, earlier: Run | None, steps: set[str]) -> _Route | None:
    runs: list[Run] = []

    def start(document: Document, inputs: Mapping[str, Json], options: Options) -> str:
        runs.append(rehearse(runner.toolbox, document, inputs, options, earlier))
        return runs[0].id

    own = written_steps(document)
    # A case that names a step which the change removes still has a route.
    given = {key: part(case.written, key) for key in ("pins", "failures")}
    kept = {key: {name: each[name] for name in each if segments(name)[0].id in own} for key, each in given.items()}
    try:
        start_case(runner, document, replace(case, written=case.written | kept, misfits=[]), start)
    except InputError:
        return None
    reached: dict[str, None] = {}
    skipped: set[str] = set()
    asks: list[str] = []
    is_whole = True
    for record in runs[0].records.values():
        # What follows a missing answer rests on a failure that a person would have prevented.
        if record["status"] == "skipped" and {step for step, _ in record["causes"]} <= {*reached, *skipped} - {*asks}:
            skipped.add(record["id"])
        elif record["status"] not in ("skipped", "blocked") and not asks:
            reached[record["id"]] = None
            is_whole &= record["status"] in ("done", "failed")
            if any(call.get("unanswered") for call in record["calls"].values()):
                asks, is_whole = [record["id"]], False
    missed = steps if is_whole else skipped | (steps - own.keys())
    return _Route(list(reached), missed - reached.keys(), asks, is_whole)
