"""The `planboard` command."""

import atexit
import gc
import importlib
import sys
from collections import UserDict
from types import ModuleType
from typing import Any

import click

from .interrupts import end_at_interrupt

_COMMANDS = {
    "ui": "ui.ui",
    "open": "graphs.open_",
    "init": "plans.init",
    "check": "plans.check",
    "edit": "edit.edit",
    "run": "running.run",
    "ask": "running.ask",
    "resume": "running.resume",
    "stop": "running.stop",
    "fork": "running.fork",
    "keep": "keep.keep",
    "test": "cases.test",
    "runs": "history.runs",
    "show": "history.show",
    "diff": "history.diff",
    "files": "files.files",
    "prune": "prune.prune",
    "serve": "serve.serve",
    "worker": "worker.worker",
    "export": "export.export",
    "report": "report.report",
}
"""The module and the function of each command."""
_ALLOCATIONS_AT_START = 400_000
"""A little more than importing the engine and LangGraph makes."""
_ALLOCATIONS_PER_COLLECTION = 20_000


class _Commands(UserDict[str, Any]):
    """Imports only the command that is asked for."""

    def __getitem__(self, name: str) -> Any:
        module, function = self.data[name].split(".")
        return getattr(importlib.import_module(f".{module}", __name__), function)


def _collect_as_usual(*_: object) -> None:
    gc.callbacks.remove(_collect_as_usual)
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)


def _free_nothing() -> None:
    """The system takes the memory back at once. What a frozen cycle holds, Python does not free piece by piece."""
    held: list[object] = [vars(each).copy() for each in sys.modules.copy().values() if type(each) is ModuleType]
    held.append(held)
    gc.freeze()


class _Main(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        end_at_interrupt()
        return super().__call__(*args, **kwargs)

    def main(self, *args: Any, **kwargs: Any) -> Any:
        # Collecting among freshly imported modules, and once more at exit, is a quarter of a short command's time.
        gc.set_threshold(_ALLOCATIONS_AT_START)
        gc.callbacks.append(_collect_as_usual)
        atexit.unregister(_free_nothing)
        atexit.register(_free_nothing)
        return super().main(*args, **kwargs)


@click.group(
    cls=_Main,
    commands=_Commands(_COMMANDS),
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="planboard", prog_name="planboard")
@click.pass_context
def main(context: click.Context) -> None:
    """Build, run and debug plans for LLM agents. With no command, open the app.

    Exit codes: 0 done, 1 failed, 2 invalid input, 3 waiting or paused.
    """
    from ..tools.services.logs import guard_logs

    guard_logs()
    if context.invoked_subcommand is None:
        from .ui import ui

        context.invoke(ui)
