"""Commands about workspaces and plan files."""

from pathlib import Path

import click

from ..api import load
from ..plan.errors import InputError
from ..plan.problems import Problem, errors_in
from ..plan.read import read_plan
from ..run.host.runner import toolbox_of
from ..store.plan_names import CASES
from ..store.plans import PlanStore
from ..store.workspace import Workspace
from ..studio.consent import exposure_in
from .console import DONE, INVALID, Console, command, problem_json, problem_line


@command
@click.argument("directory", required=False)
def init(console: Console, directory: str | None) -> int:
    """Make a workspace, in the current folder unless another is named."""
    root = Workspace.open(directory or console.folder or ".").root
    console.print(f"{root} is a workspace. Plans go in plans/, and your own tools in tools/.")
    console.print_json({"workspace": str(root)})
    return DONE


@command
@click.argument("files", nargs=-1, required=True)
@click.option("--task", help="The task that a ReWOO plan answers.")
def check(console: Console, files: tuple[str, ...], task: str | None) -> int:
    """List every problem of each plan, and what it reads and sends, without running it."""
    code = DONE
    plans = [file for file in files if not Path(file).stem.endswith(CASES)]  # plans/*.yaml also names their cases
    for file in plans or files:
        try:
            plan = load(file, workspace=console.workspace.root, task=task)
            document, problems = plan.document, plan.problems
        except InputError as error:
            document, problems = {}, [Problem("unreadable", str(error))]
        catalog = toolbox_of(console.workspace).catalog()
        exposure = exposure_in(PlanStore(console.workspace), read_plan(document)[0], catalog)
        listed = exposure.listed()
        console.print_json({"file": file, "plan": document, "problems": list(map(problem_json, problems)), **listed})
        for line in [problem_line(problem) for problem in problems] or ["no problems"]:
            console.print(f"{file}: {line}")
        for verb, contacts in (("reads", listed["reads"]), ("sends to", listed["sends"])) if exposure.is_open else ():
            for contact in contacts:
                console.print(f"{file}: {verb} {contact['what']} ({', '.join(contact['steps'])})")
        if errors_in(problems):
            code = INVALID
    return code
