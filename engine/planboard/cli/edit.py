"""The command that has a model change a plan."""

import dataclasses
from collections.abc import Iterator
from difflib import unified_diff
from pathlib import Path

import click

from ..cases.batches import Batches
from ..cases.file import parse_cases
from ..cases.preview import CasesPreview
from ..formats.opened import PLAN_FILE
from ..formats.opening import open_text, read_text
from ..plan.errors import InputError
from ..plan.problems import errors_in
from ..store.files import write_atomically, writing
from ..store.plan_names import CASES
from ..store.plans import PlanStore, encode
from ..studio.proposal import Proposal, propose
from ..tools.context import CallContext
from ..tools.loop import submit
from .console import DONE, FAILED, Console, command, problem_json, problem_line


@command
@click.argument("file", type=click.Path(path_type=Path))
@click.argument("instruction")
@click.option("--write", is_flag=True, help="Save the change, unless it has an error.")
@click.option("--run", "run_id", metavar="RUN", help="The run that the model sees. Else the plan's last, if it failed.")
@click.option("--model", help="A model's name in the settings.")
def edit(console: Console, file: Path, instruction: str, write: bool, run_id: str | None, model: str | None) -> int:
    """Have a model change a plan as the instruction says, and print the change as a diff. No step with effects runs."""
    text, runner = read_text(file), console.runner
    if open_text(text, runner.toolbox.catalog()).dialect != PLAN_FILE:
        raise InputError(f"{file} is not a plan file. Convert it first: planboard export {file} --to yaml")
    beside = file.with_name(f"{file.stem}{CASES}.yaml")
    cases = parse_cases(read_text(beside)) if beside.exists() else []
    run_id = run_id or next(
        (each.run for each in runner.runs(name=file.stem, limit=1) if each.status == "failed"), None
    )
    run, batches = runner.load(run_id) if run_id else None, Batches(runner, file.stem, file)
    asked = propose(runner, text, instruction, CallContext(), cases=cases, batches=batches, run=run, model=model)
    proposal = submit(asked).result()
    revision = proposal.revision
    diff = "\n".join(unified_diff(text.splitlines(), revision.text.splitlines(), str(file), str(file), lineterm=""))
    errors = errors_in(revision.problems)
    console.say(revision.explanation)
    if diff:
        console.print(diff)
    for line in (*map(problem_line, revision.problems), *(_lines(proposal.cases) if proposal.cases else ())):
        console.say(line)
    if is_saved := write and bool(diff) and not errors:
        _save(console, file, proposal)
    console.say("No change." if not diff else f"Saved {file}." if is_saved else "Nothing was saved.")
    console.print_json(
        {
            "explanation": revision.explanation,
            "diff": diff,
            "changes": proposal.changes,
            "problems": list(map(problem_json, revision.problems)),
            "cases": proposal.cases and dataclasses.asdict(proposal.cases),
            "usage": proposal.usage,
            "saved": is_saved,
        }
    )
    return FAILED if errors else DONE


def _lines(preview: CasesPreview) -> Iterator[str]:
    for each in preview.rerouted:
        parts = {"now comes to": each.gained, "no longer comes to": each.lost, "waits for a person at": each.asks}
        told = "; ".join(f"{words} {', '.join(steps)}" for words, steps in parts.items() if steps)
        yield f'The case "{each.case}" {told}.'
    yield f"Cases: {len(preview.rerouted)} rerouted, {preview.same} the same, {len(preview.unknown)} not known."


def _save(console: Console, file: Path, proposal: Proposal) -> None:
    """A plan of the workspace gains a version, so that the change can be taken back."""
    if read_text(file) != proposal.base:
        raise InputError(f"{file} has changed since the model saw it, so nothing was saved.")
    store = PlanStore(console.workspace)
    if store.owns(file):
        store.save(file.stem, proposal.revision.text, store.read(file.stem).revision)
    else:
        with writing(file):
            write_atomically(file, encode(proposal.revision.text))
