"""The `planboard` command."""

import atexit
import gc

import click

from ..tools.services.logs import guard_logs
from . import cases, export, history, plans, running
from .edit import edit
from .files import files
from .graphs import open_
from .keep import keep
from .report import report
from .serve import serve
from .ui import ui
from .worker import worker

_ALLOCATIONS_PER_COLLECTION = 20_000


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="planboard", prog_name="planboard")
@click.pass_context
def main(context: click.Context) -> None:
    """Build, run and debug plans for LLM agents. With no command, open the app.

    Exit codes: 0 done, 1 failed, 2 invalid input, 3 waiting or paused.
    """
    guard_logs()
    # Collecting among freshly imported modules, and once more at exit, is a quarter of a short command's time.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)
    if context.invoked_subcommand is None:
        context.invoke(ui)


for command in (
    ui,
    open_,
    plans.init,
    plans.check,
    edit,
    running.run,
    running.ask,
    running.resume,
    running.fork,
    keep,
    cases.test,
    history.runs,
    history.show,
    history.diff,
    files,
    serve,
    worker,
    export.export,
    report,
):
    main.add_command(command)
