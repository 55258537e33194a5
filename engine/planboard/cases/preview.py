"""Which cases would take another route under a changed plan, found with no call that has effects."""

import time
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ..plan.errors import InputError
from ..plan.model import GROUP, Document, named_steps
from ..plan.values import Json
from ..run.host.new_run import Options
from ..run.host.rehearsal import rehearse
from ..run.host.runner import Runner
from ..run.model.paths import general_name, segments
from ..run.model.records import Frame, Run, StepRecord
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
    """Its steps are named by their paths, so that each item of a group counts."""

    own: Container[str]
    """The names of the plan's steps."""
    reached: dict[str, None]
    skipped: set[str]
    asks: list[str]
    is_whole: bool

    def misses(self, path: str) -> bool:
        """Whether it is known not to come to the step."""
        return path not in self.reached and (
            self.is_whole or path in self.skipped or general_name(path) not in self.own
        )


def preview_cases(
    runner: Runner, cases: Sequence[Written], batches: Batches, before: Document, after: Document
) -> CasesPreview:
    """A case's calls are answered by its pins, and by its run in the last batch where they would be the same."""
    catalog, preview, deadline = runner.toolbox.catalog(), CasesPreview(), time.monotonic() + _SECONDS
    last = batches.latest()
    runs = {each.case_digest: each.run for each in last.outcomes} if last else {}
    for old, new in zip(read_cases(cases, before, catalog), read_cases(cases, after, catalog), strict=True):
        then = now = None
        if not old.turns and time.monotonic() < deadline:
            earlier = _loaded(runner, runs.get(digest(old.written)))
            then, now = (_route(runner, *each, earlier) for each in ((before, old), (after, new)))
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
    gained, lost = (list(filter(other.misses, one.reached)) for one, other in ((now, then), (then, now)))
    asks = [step for step in now.asks if step not in then.asks and (step in then.reached or step in gained)]
    names = [list(dict.fromkeys(map(general_name, paths))) for paths in (gained, lost, asks)]
    return Rerouted(name, *names) if any(names) else None


def _route(runner: Runner, document: Document, case: Case, earlier: Run | None) -> _Route | None:
    runs: list[Run] = []

    def start(document: Document, inputs: Mapping[str, Json], options: Options) -> str:
        runs.append(rehearse(runner.toolbox, document, inputs, options, earlier))
        return runs[0].id

    own = named_steps(document)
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

    def is_known(cause: str) -> bool:
        """What follows a missing answer rests on a failure that a person would have prevented."""
        is_asking = any(f"{general_name(path)}/".startswith(f"{general_name(cause)}/") for path in asks)
        return (cause in reached or cause in skipped) and not is_asking

    for frame, record in _records(runs[0], runs[0].root):
        path, causes = frame.prefix + record["id"], {frame.prefix + step for step, _ in record["causes"]}
        if record["status"] == "skipped" and all(map(is_known, causes)):
            skipped.add(path)
        elif record["status"] not in ("skipped", "blocked") and not asks:
            reached[path] = None
            is_whole &= record["status"] in ("done", "failed")
            if any(call.get("unanswered") for call in record["calls"].values()):
                asks, is_whole = [path], False
    return _Route(own, reached, skipped, asks, is_whole)


def _records(run: Run, frame: Frame) -> Iterator[tuple[Frame, StepRecord]]:
    """Those of a group's steps come after its own."""
    for record in frame.records.values():
        yield frame, record
        for children in run.children(frame, record) if record["tool"] == GROUP else ():
            yield from _records(run, children)
