"""Running one case, and whether it passed."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeAlias, Unpack

from ..plan import conditions
from ..plan.equality import unequal_parts
from ..plan.errors import InputError, StepError
from ..plan.model import GROUP, Document, Plan
from ..plan.parts import MissingPart
from ..plan.problems import did_you_mean
from ..plan.read import read_plan
from ..plan.references import Sourced, unsourced
from ..plan.signature import Catalog
from ..plan.values import Json, as_text, quote
from ..run.host.conversations import inputs_after
from ..run.host.new_run import Options
from ..run.host.runner import Runner
from ..run.inspect.compare import quoted_apart
from ..run.model.paths import general_name, segments, stands_for
from ..run.model.records import Frame, Run, StepRecord
from ..runtime.bindings import Bindings
from ..runtime.judging import Judge
from ..store.journal import UnknownRun
from ..tools import loop
from ..tools.context import Usage, total_usage
from .files import stored_files
from .graph_ways import WayOut, ways_out
from .model import STEP_LISTS, Case, digest, names_in, step_title, steps_named

_RESULT_CHARACTERS = 1_000
_QUOTED = 120


class Visit(NamedTuple):
    """A step that ran, in one lap."""

    step: str
    lap: int
    failed: bool
    rule: int | None
    to: list[str]
    places: Sequence[str] = ("",)
    """The items and turns in which it went this way, such as `each.1` or `turn 2`."""


@dataclass(frozen=True)
class CaseOutcome:
    """All that a batch keeps of one case. It outlasts the run."""

    index: int
    name: str
    status: Literal["passed", "failed", "stopped"]
    reasons: list[str]
    """A sentence for each way in which it failed."""
    inputs: dict[str, str]
    """Cut short, like `result`."""
    inputs_digest: str
    case_digest: str
    sample: bool
    run: str | None = None
    """None if it could not start."""
    result: str | None = None
    error: str | None = None
    result_digest: str = ""
    trail: list[Visit] = field(default_factory=list)
    ways: list[WayOut] = field(default_factory=list)
    pinned: list[str] = field(default_factory=list)
    """The steps whose tool was not called."""
    seconds: float | None = None
    usage: Usage | None = None


Starter: TypeAlias = Callable[[Document, Mapping[str, Json], Options], str]
"""Starts a run as a turn of a conversation."""


def start_case(
    runner: Runner, document: Document, case: Case, start: Starter | None = None, **options: Unpack[Options]
) -> str:
    """Start the run of a case, or of one of its turns. Raises InputError.

    A step that needs a person takes the case's answer, or fails.
    """
    if case.obstacles:
        raise InputError(" ".join(case.obstacles))
    given: Options = {
        "pins": case.pins,
        "failures": case.failures,
        "pin_marks": dict.fromkeys([*case.pins, *case.failures], "sample") if case.is_sample else {},
        "answers": case.answers,
        "origin": "case",
        **options,
    }
    with stored_files(runner, document, case.folder, case.inputs, case.pins) as (inputs, pins, holders):
        given.update({"pins": options.get("pins", pins), "files_of": [*holders, *options.get("files_of", ())]})
        return start(document, inputs, given) if start else runner.start(document, inputs, **given)


def with_whole_values(runner: Runner, outcome: CaseOutcome) -> CaseOutcome:
    """With the inputs and the result from its run, where they were cut short. Without the run, they say so."""
    if all(len(text or "") < _RESULT_CHARACTERS for text in (outcome.result, *outcome.inputs.values())):
        return outcome
    given, result = dict[str, Json](), None
    with suppress(UnknownRun):
        run = runner.load(outcome.run or "")
        given, result = run.setup["inputs"], run.result

    def whole(start: str, value: Json) -> str:
        if len(start) < _RESULT_CHARACTERS:
            return start
        return text if (text := as_text(value)).startswith(start) else f"{start}… (the rest was not kept)"

    inputs = {name: whole(start, given.get(name)) for name, start in outcome.inputs.items()}
    return replace(outcome, inputs=inputs, result=outcome.result and whole(outcome.result, result))


def start_after(runner: Runner, before: Run, document: Document, inputs: Mapping[str, Json], options: Options) -> str:
    """A case's turns are in no stored conversation: each starts from the run before it."""
    options = {**options, "files_of": [*options.get("files_of", ()), before.id]}
    return runner.start(document, inputs_after(read_plan(document)[0], before) | dict(inputs), **options)


def of_turns(index: int, case: Case, turns: list[CaseOutcome]) -> CaseOutcome:
    """The outcome of a case whose turns ran until one did not pass. Its run and result are those of the last."""
    whole = unjudged(index, case, [f"Turn {len(turns)}: {reason}" for reason in turns[-1].reasons])
    return replace(
        turns[-1],
        **{name: getattr(whole, name) for name in ("reasons", "inputs", "inputs_digest", "case_digest")},
        result_digest=digest([turn.result_digest for turn in turns]),
        trail=[_in_turn(visit, number) for number, turn in enumerate(turns, 1) for visit in turn.trail],
        pinned=list(dict.fromkeys(step for turn in turns for step in turn.pinned)),
        seconds=sum(turn.seconds or 0 for turn in turns),
        usage=total_usage([turn.usage for turn in turns if turn.usage]),
    )


def _in_turn(visit: Visit, number: int) -> Visit:
    places = [f"{place} of turn {number}" if place else f"turn {number}" for place in visit.places]
    return visit._replace(places=places) if number > 1 else visit


def unjudged(index: int, case: Case, reasons: list[str], **known: Json) -> CaseOutcome:
    """A case that failed for these reasons, or else is as `known` says."""
    inputs = {name: as_text(value)[:_RESULT_CHARACTERS] for name, value in case.inputs.items()}
    identity = {"inputs_digest": digest(case.inputs), "case_digest": digest(case.written), "sample": case.is_sample}
    return CaseOutcome(
        index, case.name, **{"status": "failed", "reasons": reasons, "inputs": inputs, **identity, **known}
    )


def judge_case(runner: Runner, plan: Plan, catalog: Catalog, index: int, case: Case, run: Run) -> CaseOutcome:
    """The outcome of a run that has settled."""
    if run.status == "cancelled" and run.error:  # by its budget
        return unjudged(index, case, [run.error], run=run.id, usage=run.usage)
    if run.status == "cancelled":
        return unjudged(index, case, [], status="stopped", run=run.id, usage=run.usage)
    usages = [run.usage] if run.usage else []
    reasons = list(_unknown_children(case, run)) or list(dict.fromkeys(_unanswered(run)))
    if not reasons:
        reasons = [*_ending_misses(runner, plan, catalog, case, run, usages), *_step_misses(plan, case, run)]
    marked = (frame.key(each) for frame, each in run.walk() if has_run(each) and {*each["marks"]} - {"redacted"})
    return unjudged(
        index,
        case,
        runner.toolbox.redact(reasons),
        status="failed" if reasons else "passed",
        run=run.id,
        result=as_text(run.result)[:_RESULT_CHARACTERS] if run.status == "done" else None,
        error=run.error and run.error[:_RESULT_CHARACTERS],
        result_digest=digest([run.status, run.result]),
        trail=_trail(run),
        ways=ways_out(run),
        pinned=list(dict.fromkeys(general_name(path) for path, _ in marked)),
        seconds=run.seconds,
        usage=total_usage(usages),
    )


def _trail(run: Run) -> list[Visit]:
    """The items that went the same way share a visit."""
    found: dict[str, tuple[Visit, list[str]]] = {}
    for visit, owner in _visits(run, run.root):
        found.setdefault(repr(visit), (visit, []))[1].append("" if visit.step.startswith(f"{owner}/") else owner)
    return [visit._replace(places=places) for visit, places in found.values()]


def _visits(run: Run, frame: Frame) -> Iterator[tuple[Visit, str]]:
    """With the steps in groups and graphs, as `outer/inner`. Those of other parents are no part of this plan."""
    records, laps, by_chance = list(filter(has_run, frame.records.values())), Counter[str](), frame.overlaps
    if by_chance:  # the names of tasks give an order that another run has too
        records.sort(key=lambda record: record["node"]["task"] if record["node"] else "")
    for record in records:
        laps[record["id"]] += 1
        lap, has_failed = laps[record["id"]] if by_chance else record["lap"], record["status"] == "failed"
        visit = Visit(general_name(frame.key(record)[0]), lap, has_failed, record["rule"], record["to"])
        yield visit, frame.prefix[:-1]
        for children in run.children(frame, record):
            if record["tool"] == GROUP or any(each["node"] for each in children.records.values()):
                yield from _visits(run, children)


def has_run(record: StepRecord) -> bool:
    return record["status"] in ("done", "failed")


def _unknown_children(case: Case, run: Run) -> Iterator[str]:
    """Which children a parent has may show only as it runs."""
    children: dict[str, set[str]] = {}
    for frame in {frame.prefix: frame for frame, _ in run.walk() if frame.prefix}.values():
        children.setdefault(general_name(frame.prefix[:-1]), set()).update(frame.latest)
    for key, name in steps_named(case.written):
        ids = [each.id for each in segments(name)]
        for parent, child in (("/".join(ids[:at]), ids[at]) for at in range(1, len(ids))):
            if parent in children and child not in children[parent]:
                advice = did_you_mean(child, sorted(children[parent]))
                yield f'"{key}" names {quote(name)}, but {parent} has no step {quote(child)}.{advice}'


def _unanswered(run: Run) -> Iterator[str]:
    """An `on_error` may have carried the run past such a step, but the case has then not tested what it meant to."""
    for frame, record in run.walk():
        for kind in filter(None, (call.get("unanswered") for call in record["calls"].values())):
            step, wanted = general_name(frame.key(record)[0]), "true or false" if kind == "approve" else "an answer"
            yield f'{step} waits for a person, and the case has no answer. Under "answers", give {step} {wanted}.'


def _ending_misses(
    runner: Runner, plan: Plan, catalog: Catalog, case: Case, run: Run, usages: list[Usage]
) -> Iterator[str]:
    ending = "result" if run.status == "done" else "error"
    if run.status not in ("done", "failed"):
        yield f"The run is {run.status}. {run.error or ''}".strip()
    elif ending == "error" and ending not in case.expect:
        yield run.error or "The run failed."
    elif ending == "result" and "error" in case.expect:
        yield f"The run should fail, but gave {quote(run.result, _QUOTED)}."
    elif ending in case.expect:
        wanted, bindings = case.expect[ending], _evidence(plan, run, catalog)
        judge = Judge(runner.toolbox, catalog, names_in(plan), bindings)
        judge.context.files = runner.files.of_run(run.id)
        value = _result(plan, run, bindings) if ending == "result" else run.error
        try:
            if not loop.submit(judge.holds(wanted, value)).result():
                yield _miss(ending, wanted, value, judge)
        except StepError as error:
            yield f"The {ending} could not be tested. {error}"
        usages += [exchange["usage"] for exchange in judge.context.exchanges]


def _miss(ending: str, wanted: Json, value: Json, judge: Judge) -> str:
    tests = conditions.filled(wanted, judge.fill)
    value = unsourced(conditions.subject_of(wanted, value, judge))
    shown = "missing" if isinstance(value, MissingPart) else quote(value, _QUOTED)
    subject = tests.pop("of", f"The {ending}")
    if tests.keys() == {"equals"} and not isinstance(value, MissingPart) and len(as_text(value)) > _QUOTED:
        path, found, expected = unequal_parts(value, tests["equals"])
        found, expected = quoted_apart(found, expected, _QUOTED)
        return f"{subject} has {found}{f' at {path}' * bool(path)}, where the case expects {expected}."
    return f"{subject} is {shown}, but the case expects one that {conditions.describe(tests)}."


def _evidence(plan: Plan, run: Run, catalog: Catalog) -> Bindings:
    """A condition may refer to the inputs, and to the last value of each step and saved name."""
    bindings = Bindings({name: Sourced(value, "input") for name, value in run.setup["inputs"].items()})
    for record in run.records.values():
        if record["status"] == "done":
            for name in filter(None, (record["id"], plan.by_id[record["id"]].save_as)):
                bindings.values[name] = catalog.sourced(_maker(run, record), record["output"])
    return bindings


def _maker(run: Run, record: StepRecord) -> str:
    """The tool that made the output. A group hands on that of one of its steps."""
    below = (each for frame in run.children(run.root, record) for _, each in run.walk(frame))
    makers = (each["tool"] for each in below if each["tool"] != GROUP and each["output"] == record["output"])
    return next(makers, GROUP) if record["tool"] == GROUP else record["tool"]


def _result(plan: Plan, run: Run, bindings: Bindings) -> Json:
    """The result, as a model's reply if it is one or a part of one."""
    named = names_in(plan).sole(plan.result)
    if named:
        sources = [bindings.values.get(named.name)]
    else:
        sources = [each for each in bindings.values.values() if unsourced(each) == run.result]
    is_reply = any(isinstance(each, Sourced) and each.source == "model" for each in sources)
    return Sourced(run.result, "model") if is_reply else run.result


def _step_misses(plan: Plan, case: Case, run: Run) -> Iterator[str]:
    for key, name in (named for named in steps_named(case.written) if named[0] in STEP_LISTS):
        title, statuses = step_title(plan, name), _statuses(run, name)
        has_ended = not {"done", "failed"}.isdisjoint(statuses)
        if key == "ran" and not has_ended:
            yield f"{title} should run, but was {statuses[-1]}."
        elif key == "skipped" and (others := [each for each in statuses if each != "skipped"]):
            yield f"{title} should be skipped, but {'ran' if has_ended else f'was {others[-1]}'}."
        elif key == "failed" and "failed" not in statuses:
            yield f"{title} should fail, but was {statuses[-1]}."


def _statuses(run: Run, name: str) -> list[str]:
    """In each lap and item that the name stands for. The children of a skipped parent are skipped."""
    found: list[str] = [record["status"] for frame, record in run.walk() if stands_for(name, frame.key(record))]
    parent = general_name(name).rpartition("/")[0]
    return found or ["skipped" if parent and {*_statuses(run, parent)} == {"skipped"} else "not reached"]
