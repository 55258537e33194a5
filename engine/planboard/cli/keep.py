"""The `keep` command."""

import click

from ..formats import planfile
from ..run.inspect.keeping import kept_plan
from ..store.plans import PlanStore
from .console import DONE, Console, command


@command
@click.argument("run_id", metavar="RUN")
@click.argument("step", required=False)
@click.option("--save", metavar="NAME", help="Put the plan in plans/ under this name, and do not print it.")
def keep(console: Console, run_id: str, step: str | None, save: str | None) -> int:
    """Print a run's plan with the calls of its planner or agent as ordinary steps."""
    document = kept_plan(console.runner.load(run_id), step, console.runner.toolbox.catalog(), tell=console.say)
    text, store = planfile.write(document), PlanStore(console.workspace)
    name = store.create(save, text).name if save else None
    console.print(f"Saved as {store.path(name)}" if name else text.rstrip("\n"))
    console.print_json({"plan": document, "name": name})
    return DONE
