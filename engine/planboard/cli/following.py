"""Watching a run from a terminal until it ends or needs a person."""

import json

from ..plan.errors import InputError, StorageError
from ..plan.files import files_in, map_files
from ..plan.values import Json, as_text, quote
from ..run.host.answers import AGAIN
from ..run.host.following import ended_steps
from ..run.host.reviews import STEPS, is_review
from ..run.model.notes import notes_of
from ..run.model.pins import unused_pins
from ..run.model.records import Run, StepRecord
from ..run.model.waits import OpenWait
from .console import DONE, FAILED, WAITING, Console, visible
from .interrupts import on_interrupt


def follow(console: Console, run_id: str, after: int = 0) -> int:
    """Tell of each step that ends after event `after`, then give the outcome and exit code. Ctrl-C stops the run."""
    runner = console.runner

    def stop() -> None:
        try:
            runner.send(run_id, {"do": "stop"})
        except InputError:
            pass  # it has just ended
        except StorageError as error:
            console.say(str(error))

    with on_interrupt(stop):
        if runner.queue and runner.queue.holds(run_id) and not runner.queue.has_workers():
            console.say('No worker is running, so the run waits for one. Start one with "planboard worker".')
        for path, record in () if console.as_json else ended_steps(runner, run_id, after):
            console.say(step_line(path, record))
        run = runner.wait(run_id)
    console.print_json(run.as_json())
    if run.status == "done":
        console.print(as_text(run.result))
    if run.status != "done" or not console.as_json:
        console.say(outcome(console, run))
    return {"done": DONE, "waiting": WAITING, "paused": WAITING}.get(run.status, FAILED)


def step_line(path: str, record: StepRecord) -> str:
    name = path + (f" (lap {record['lap']})" if record["lap"] > 1 else "")
    output = map_files(record["output"], lambda file: file["name"])
    detail = record["error"] or (quote(output, 80) if record["produced"] else record["why"])
    route = f" -> {', '.join(record['to'])}" if record["to"] else ""
    marks = f" [{', '.join(record['marks'])}]" if record["marks"] else ""
    notes = "".join(f"\n{'':9} {note}" for note in notes_of(record))
    return f"{record['status']:9} {name}{marks}  {detail}{route}".rstrip() + notes


def outcome(console: Console, run: Run) -> str:
    """How the run stands, and the commands that take it further."""
    resume = f"planboard resume {run.id}"
    lines = [f"Run {run.id}: {run.status}. {run.error or ''}".rstrip()]
    if run.status == "done":
        lines += [f"To save its files: planboard files {run.id} result -o ."] * any(files_in(run.result))
        lines += [
            f"The value given for {name} was not used: the run came to no such step." for name in unused_pins(run)
        ]
    lines += [
        f"{frame.key(each)[0]} is paused {'on failure' if each['hold'] == 'failure' else each['hold']}."
        + (f" Its breakpoint's condition could not be tested. {each['untested']}" if each["untested"] else "")
        for frame, each in run.walk()
        if each["hold"]
    ]
    for each in console.runner.waiting(run.id):
        tell = _review if is_review(run, each) else _approval if each.wait["kind"] == "approve" else _question
        lines += tell(each, resume)
    if run.status == "cancelled" and run.error and (budget := run.state.get("budget")):
        options = {"--token-budget N": budget.get("tokens"), "--cost-budget USD": budget.get("cost")}
        lines.append(" ".join([f"To go on: {resume}", *(each for each, limit in options.items() if limit is not None)]))
    elif run.status in ("paused", "cancelled", "interrupted"):
        lines.append(f"To go on: {resume}")
    return "\n".join(lines)


def _approval(waiting: OpenWait, resume: str) -> list[str]:
    return [
        f"{waiting.label} waits for approval of {_whole(waiting.wait['args'])}.",
        *([f"  {AGAIN}"] if waiting.wait.get("again") else []),
        f"  {resume} --approve {waiting.label}   (or --reject)",
    ]


def _review(waiting: OpenWait, resume: str) -> list[str]:
    return [
        f"{waiting.label} waits for a review of these steps:",
        *(f"    {visible(line)}" for line in waiting.wait["args"][STEPS].rstrip().split("\n")),
        f"  {resume} --approve {waiting.label}   (or --reject, or --edit {waiting.label}=FILE)",
    ]


def _question(waiting: OpenWait, resume: str) -> list[str]:
    question = "\n    ".join(map(visible, waiting.wait["question"].split("\n")))
    choices = f" One of: {visible(', '.join(map(as_text, each)))}." if (each := waiting.wait.get("choices")) else ""
    return [f"{waiting.label} asks: {question}{choices}", f"  {resume} --answer {waiting.label}=..."]


def _whole(value: Json) -> str:
    return visible(json.dumps(value, ensure_ascii=False))
