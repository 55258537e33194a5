"""From a run to a case, and from a sample case to a run."""

from collections import Counter
from contextlib import suppress

from ..plan.errors import InputError
from ..plan.model import Document
from ..plan.signature import Catalog
from ..plan.structure import Structure
from ..plan.values import Json, as_text, quote
from ..run.host.runner import Runner
from ..run.model.paths import general_name
from ..run.model.records import Run, StepRecord
from ..store.workspace import Workspace
from .file import CaseFile
from .model import Case, Written, name_of, read_cases
from .outcome import start_case, visited

_GIVEN = frozenset({"pinned", "sample", "edited", "edited-args"})
_OUTSIDE = ("model", "search", "network", "plan")


def case_from_run(runner: Runner, run_id: str, *, name: str = "", pin: bool = True) -> Written:
    """A case that repeats the run, and expects its route. Raises InputError if no case could.

    With `pin`, what models, the network, MCP servers and inner plans gave is pinned. Without, their words will differ
    next time, so the result is expected only if the run used none of them.
    """
    run = runner.load(run_id)
    if run.status not in ("done", "failed"):
        raise InputError(f"Only a run that is done or has failed can become a case. This one is {run.status}.")
    records, catalog = visited(run), runner.toolbox.catalog()
    if forced := next((record for record in records if "forced" in record["marks"]), None):
        raise InputError(f"A person chose the route of {forced['id']}, which a case cannot do. Pin its output instead.")
    laps = Counter(record["id"] for record in records)

    def key(record: StepRecord) -> str:
        return record["id"] if laps[record["id"]] == 1 else f"{record['id']}@{record['lap']}"

    outside = [record for record in records if _is_outside(record, catalog) and _GIVEN.isdisjoint(record["marks"])]
    kept = [record for record in records if _GIVEN.intersection(record["marks"]) or (pin and record in outside)]
    pins = {key(record): record["output"] for record in kept if record["produced"]}
    answers = {key(each): given[0] for each in records if key(each) not in pins and (given := _answers(each))}
    inputs = run.setup["inputs"]
    written = {
        "name": name.strip() or name_of({"inputs": inputs}),
        "sample": any("sample" in record["marks"] for record in records),
        "inputs": inputs,
        "pins": pins,
        "failures": {key(each): each["error"] for each in kept if not each["produced"] and _was_tried(each)},
        "answers": _inner_answers(run) | answers,
        "expect": _expectations(run, catalog, with_result=pin or not outside),
    }
    return {key: value for key, value in written.items() if value}


def save_run_as_case(runner: Runner, run_id: str, plan: str, *, name: str = "", pin: bool = True) -> str:
    """Add the run to that plan's cases, and give the case's name."""
    written = case_from_run(runner, run_id, name=name, pin=pin)
    if not CaseFile(runner.workspace, plan).add([written]):
        raise InputError(f"This run is already the case {quote(written['name'])}.")
    return name_of(written)


def sample_case(workspace: Workspace, plan: str, document: Document, catalog: Catalog) -> Case | None:
    """The first case with sample evidence that fits the plan as it is."""
    with suppress(InputError):  # the Cases page says what is wrong with the file
        samples = [written for written in CaseFile(workspace, plan).read().cases if written.get("sample") is True]
        return next((case for case in read_cases(samples, document, catalog) if not case.obstacles), None)
    return None


def run_sample(runner: Runner, plan: str, document: Document, *, pace: float = 0.0) -> str:
    """Start the plan's sample case, whose pinned steps are marked `sample`, and give the run's id."""
    case = sample_case(runner.workspace, plan, document, runner.toolbox.catalog())
    if case is None:
        raise InputError(f"{quote(plan)} has no case with sample data that fits it.")
    return start_case(runner, document, case, name=plan, origin="app", pace=pace, answers=case.answers or None)


def _is_outside(record: StepRecord, catalog: Catalog) -> bool:
    spec = catalog.find(record["tool"])
    return spec is not None and (spec.reaches in _OUTSIDE or spec.origin == "mcp")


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


def _inner_answers(run: Run) -> dict[str, Json]:
    children = ((frame.key(record)[0], _answers(record)) for frame, record in run.walk() if frame.prefix)
    return {general_name(path): given[0] for path, given in children if given}


def _expectations(run: Run, catalog: Catalog, *, with_result: bool) -> dict[str, Json]:
    structure = Structure.of(run.setup["plan"], catalog)
    ran = {record["id"] for record in visited(run)}
    failed = {record["id"] for record in visited(run) if record["status"] == "failed"}
    skipped = {step for step, record in run.latest.items() if record["status"] == "skipped"} - ran
    expect: dict[str, Json] = {}
    if run.status == "failed":
        expect["error"] = {"contains": structure.names.escape(as_text(run.error))}
    elif with_result:
        expect["result"] = {"equals": _escaped(run.result, structure)}
    for key, steps in {"ran": ran, "skipped": skipped, "failed": failed}.items():
        if steps:
            expect[key] = [step for step in structure.steps if step in steps]
    return expect


def _escaped(value: Json, structure: Structure) -> Json:
    """A condition's values are filled in, but a `#` in a result is only text."""
    if isinstance(value, list):
        return [_escaped(each, structure) for each in value]
    if isinstance(value, dict):
        return {key: _escaped(each, structure) for key, each in value.items()}
    return structure.names.escape(value) if isinstance(value, str) else value
