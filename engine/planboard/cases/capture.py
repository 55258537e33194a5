"""From a run to a case."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from ..plan import limits
from ..plan.chat import HISTORY, telling_inputs, without
from ..plan.errors import InputError
from ..plan.files import map_files
from ..plan.model import GROUP, Plan
from ..plan.read import read_plan
from ..plan.signature import Catalog
from ..plan.structure import Structure
from ..plan.values import Json, as_text, map_text, quote
from ..run.core.changes import is_same_plan
from ..run.host.conversations import inputs_after
from ..run.host.runner import Runner
from ..run.model.events import GIVEN
from ..run.model.paths import Key, exact_name, general_name, segments
from ..run.model.records import Frame, Run, StepRecord
from ..store.turns import TurnStore
from .file import CaseFile
from .files import with_kept_files
from .model import Written, name_of, part
from .outcome import has_run
from .turns import MOST_TURNS, SAY

_GIVEN = GIVEN | {"edited-args"}
_OUTSIDE = ("model", "search", "network", "plan")
_SMALLER = "Use a smaller run."


def case_from_run(runner: Runner, run_id: str, *, name: str = "", pin: bool = True) -> Written:
    """A case that repeats the run, and expects its route. Raises InputError if no case could.

    For a turn of a conversation, it has the answered turns before that one too.

    With `pin`, what models, the network and MCP servers gave is pinned, in children too. Without, their words will
    differ next time, so the result is expected only if the run used none of them.
    """
    run = runner.load(run_id)
    earlier = (
        each
        for each in islice(TurnStore(runner.journal.database).back_from(run_id), 1, None)
        if each["status"] == "done"
    )
    runs = [*reversed([runner.load(each["run"]) for each in islice(earlier, MOST_TURNS - 1)]), run]
    cases = [_case_of(runner, each, pin=pin) for each in runs]
    written = _as_turns(runs, cases, runner.toolbox.catalog()) if len(runs) > 1 else cases[0]
    told = map_files(telling_inputs(run.setup["plan"], run.setup["inputs"]), lambda file: file["name"])
    told = {key: value for key, value in told.items() if value not in ("", [], {}, None)}
    return {"name": name.strip() or name_of(written | {"inputs": told}), **written}


def _as_turns(runs: list[Run], cases: list[Written], catalog: Catalog) -> Written:
    """Each later turn gives only the inputs that it would not have from the one before."""
    last, turns = Structure.of(runs[-1].setup["plan"], catalog), []
    plan = last.plan
    assert plan.chat
    # The plan may have gained a required input since the first turn, which then takes the first value given.
    given = {name: value for case in reversed(cases) for name, value in part(case, "inputs").items()}
    required = {name: value for name, value in given.items() if plan.inputs.get(name, "") is None}
    cases = [
        cases[0] | {"inputs": without(required, [plan.chat.input, *plan.chat.supplied]) | part(cases[0], "inputs")},
        *cases[1:],
    ]
    for before, run, case in zip([None, *runs], runs, cases, strict=False):
        said, own = run.setup["plan"], part(case, "inputs")
        message = (read_plan(said)[0].chat or plan.chat).input
        had = plan.inputs | inputs_after(plan, before) if before else {}
        known = (name for name in own if name in plan.inputs and name != message)
        changed = {
            name: own[name]
            for name in known
            if not before or (name != HISTORY and had[name] != run.setup["inputs"][name])
        }
        if said != runs[-1].setup["plan"] and not is_same_plan(Structure.of(said, catalog), last):
            case = _for_later_plan(case, plan)
        turn = {SAY: own[message], **without(case, ["sample"]), "inputs": changed}
        turns.append({key: value for key, value in turn.items() if key == SAY or value})
    whole = {
        "sample": any(each.get("sample") for each in cases),
        "inputs": turns[0].pop("inputs", None),
        "turns": turns,
        "expect": turns[-1].pop("expect", None),
    }
    return {key: value for key, value in whole.items() if value}


def _for_later_plan(case: Written, plan: Plan) -> Written:
    """An earlier plan's route and reply are not expected of this one. What was given to its steps is kept."""
    given = {
        key: {name: value for name, value in part(case, key).items() if segments(name)[0].id in plan.by_id}
        for key in ("pins", "failures", "answers")
    }
    return without(case, ["expect"]) | given


def _case_of(runner: Runner, run: Run, *, pin: bool) -> Written:
    if run.status not in ("done", "failed"):
        raise InputError(f"Only a run that is done or has failed can become a case. This one is {run.status}.")
    catalog = runner.toolbox.catalog()
    decided = list(_repeated(run, run.root, catalog))
    counts = Counter(general_name(key[0]) for key, record, _ in decided if has_run(record))
    in_loops = {general_name(path) for (path, lap), _, _ in decided if lap > 1 or "@" in path}

    def named(key: Key) -> str:
        general = general_name(key[0])
        return general if counts[general] == 1 else exact_name(key) if general in in_loops else key[0]

    records = {named(key): record for key, record, _ in decided if has_run(record)}
    if forced := next((step for step, record in records.items() if "forced" in record["marks"]), None):
        raise InputError(f"A person chose the route of {forced}, which a case cannot do. Pin its output instead.")
    given = {step for step, record in records.items() if _GIVEN.intersection(record["marks"])}
    whole = {named(key) for key, record, is_opened in decided if has_run(record) and not is_opened}
    outside = {step for step in whole - given if _is_outside(records[step], catalog)}
    # No pin can say where a node's Command led, or what a model told its router.
    outside |= {step for step, record in records.items() if record["node"] and record["judging"]}
    pin = pin and not any(_chooses_its_route(records[step]) for step in outside)
    kept = {step: record for step, record in records.items() if step in given or (pin and step in outside)}
    pins = {step: record["output"] for step, record in kept.items() if record["produced"]}
    steps = [(general_name(key[0]), record) for key, record, _ in decided]
    chat = read_plan(run.setup["plan"])[0].chat
    inputs = without(
        run.setup["inputs"], [each for each in chat.supplied if not run.setup["inputs"][each]] if chat else ()
    )
    written = {
        "sample": any("sample" in record["marks"] for record in records.values()),
        "inputs": inputs,
        "pins": pins,
        "failures": {step: each["error"] for step, each in kept.items() if not each["produced"] and _was_tried(each)},
        "answers": {step: said[0] for step, each in records.items() if step not in pins and (said := _answers(each))},
        "expect": _expectations(run, steps, catalog, with_result=pin or not outside),
    }
    return {key: value for key, value in with_kept_files(runner, run, written).items() if value}


def save_run_as_case(runner: Runner, run_id: str, plan: str, *, name: str = "", pin: bool = True) -> str:
    """Add the run to that plan's cases, and give the case's name."""
    written = case_from_run(runner, run_id, name=name, pin=pin)
    _refuse_too_large(written, pin=pin)
    if not CaseFile(runner.workspace, plan).add([written]):
        raise InputError(f"This run is already the case {quote(written['name'])}.")
    return name_of(written)


def _refuse_too_large(written: Written, *, pin: bool) -> None:
    """Names the largest value, since the file's own refusal could only speak of a text that nobody has seen."""

    def size(value: Json) -> int:
        return len(json.dumps(value, ensure_ascii=False).encode(errors="replace"))

    if size(written) <= limits.FILE_BYTES:
        return
    unpinned = "Save it without pinning outputs, or use a smaller run." if pin else _SMALLER
    values = [(size(part(written, "expect")), "the expected result", _SMALLER)]
    for turn in (written, *written.get("turns", ())):
        for key, what, advice in (
            ("inputs", "the input", "Give that input as a file, or use a smaller run."),
            ("pins", "the pinned output of", unpinned),
            ("answers", "the answer to", _SMALLER),
        ):
            values += [(size(value), f"{what} {quote(name)}", advice) for name, value in part(turn, key).items()]
    most, what, advice = max(values)
    raise InputError(
        f"This run is too large for a case. A file of cases holds {limits.FILE_BYTES:,} bytes, "
        f"and {what} alone takes {most:,}. {advice}"
    )


def _repeated(run: Run, frame: Frame, catalog: Catalog) -> Iterator[tuple[Key, StepRecord, bool]]:
    """Each record that a case would repeat, and whether its children follow.

    They do not if a person gave the parent its value, or if they were stopped, which a case could not time alike.
    Nor do they if they need pins or answers by laps whose order is chance.
    """
    for record in frame.records.values():
        children = run.children(frame, record)
        was_stopped = any(each["status"] == "cancelled" for child in children for each in child.records.values())
        by_chance = (each for child in children if child.overlaps for _, each in run.walk(child))
        needs_laps = any(
            _is_outside(each, catalog) or _answers(each) or _GIVEN & {*each["marks"]} for each in by_chance
        )
        is_opened = bool(children) and not (was_stopped or needs_laps) and _GIVEN.isdisjoint(record["marks"])
        yield frame.key(record), record, is_opened
        for child in children if is_opened else ():
            yield from _repeated(run, child, catalog)


def _is_outside(record: StepRecord, catalog: Catalog) -> bool:
    """A group, or a node with a subgraph, counts only if it is taken whole, as when it was stopped."""
    attempts = (each for call in record["calls"].values() for each in call.get("attempts", []))
    if any("exchanges" in each or "tools" in each for each in attempts):
        return True
    if record["node"]:
        return any(call.get("plan") for call in record["calls"].values())
    spec = catalog.find(record["tool"])
    return spec is not None and (
        spec.name == GROUP or spec.graph is not None or spec.reaches in _OUTSIDE or spec.origin == "mcp"
    )


def _chooses_its_route(record: StepRecord) -> bool:
    node = record["node"]
    return bool(node and (record["judging"] or any(way["by"] == "command" for way in node.get("ways", ()))))


def _was_tried(record: StepRecord) -> bool:
    """Whether it was its call that failed. What failed before that, such as a rejection, will fail again by itself."""
    return bool({*record["marks"]} - {"redacted"}) or any(call.get("attempts") for call in record["calls"].values())


def _answers(record: StepRecord) -> list[Json]:
    """What people said to the step's calls. A case has one answer for all the items of a step."""
    said = [
        call["answer"] if call.get("answered") else bool(call.get("approved"))
        for call in record["calls"].values()
        if call.get("answered") or call.get("approved") or call.get("rejected")
    ]
    if not said and record["tool"] == "ask" and record["produced"]:
        said = [record["output"]]  # an answer that came from a case
    return [False] if any(call.get("rejected") for call in record["calls"].values()) else said


def _expectations(
    run: Run, records: list[tuple[str, StepRecord]], catalog: Catalog, *, with_result: bool
) -> dict[str, Json]:
    structure = Structure.of(run.setup["plan"], catalog)
    ran = {step for step, record in records if has_run(record)}
    failed = {step for step, record in records if record["status"] == "failed"}
    skipped = {step for step, _ in records} - {step for step, record in records if record["status"] != "skipped"}
    in_order = sorted(dict(records), key=lambda step: structure.steps[step.partition("/")[0]].position)
    expect: dict[str, Json] = {}
    if run.status == "failed":
        expect["error"] = {"contains": structure.names.escape(as_text(run.error))}
    elif with_result:
        expect["result"] = {"equals": map_text(run.result, structure.names.escape)}  # a `#` in it is only text
    for key, steps in {"ran": ran, "skipped": skipped, "failed": failed}.items():
        if steps:
            expect[key] = [step for step in in_order if step in steps]
    return expect
