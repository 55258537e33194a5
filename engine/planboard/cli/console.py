"""What all commands share: the workspace, `--json`, exit codes, and errors as sentences."""

import dataclasses
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import redirect_stdout
from functools import cached_property, wraps
from typing import Any, TextIO

import click

from ..plan.errors import InputError, PlanboardError
from ..plan.problems import InvalidPlan, Problem
from ..plan.values import Json, quote
from ..run.host.runner import Runner
from ..store.workspace import Workspace

DONE, FAILED, INVALID, WAITING = 0, 1, 2, 3

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@dataclasses.dataclass
class Console:
    folder: str | None
    as_json: bool
    stdout: TextIO

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace.open(self.folder)

    @cached_property
    def runner(self) -> Runner:
        return Runner.of(self.workspace)

    def print(self, text: str) -> None:
        """The command's own output. With `--json` there is none but `print_json`'s."""
        if not self.as_json:
            _write(self.stdout, text)

    def print_json(self, value: Json) -> None:
        if self.as_json:
            click.echo(json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace"), file=self.stdout)

    def say(self, text: str) -> None:
        """Progress and errors, which stay out of a pipe."""
        _write(sys.stderr, text)

    def print_table(self, rows: Sequence[Sequence[str]]) -> None:
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            self.print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def visible(text: str) -> str:
    """For what a person decides on: each character that has no shape, or moves others, is written as its escape."""
    return "".join(each if each.isprintable() else json.dumps(each)[1:-1] for each in text)


def _write(stream: TextIO, text: str) -> None:
    # Evidence must not steer a terminal. A pipe gets the command's own output unchanged, but progress is for people.
    is_read = stream.isatty() or stream is sys.stderr
    shown = _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text) if is_read else text
    click.echo(shown.encode(errors="backslashreplace"), file=stream)


def _claim_stdout() -> TextIO:
    """Keep standard output for the command alone: a workspace's tools, and programs that they start, may print."""
    if sys.stdout is not sys.__stdout__:
        return sys.stdout
    own = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    return own


def command(function: Callable[..., int]) -> click.Command:
    """A command that takes `-w` and `--json`, is given a Console, and returns its exit code."""

    @wraps(function)
    def guarded(folder: str | None, as_json: bool, **arguments: Any) -> None:
        console = Console(folder, as_json, _claim_stdout())
        try:
            with redirect_stdout(sys.stderr):
                code = function(console, **arguments)
        except PlanboardError as error:
            problems = error.problems if isinstance(error, InvalidPlan) else []
            console.say("\n".join(map(problem_line, problems)) or str(error))
            console.print_json({"error": str(error), "problems": list(map(problem_json, problems))})
            code = INVALID if isinstance(error, InputError) else FAILED
        sys.exit(code)

    made = click.command()(guarded)
    made.params += [
        click.Option(["-w", "--workspace", "folder"], metavar="DIR", help="The workspace folder."),
        click.Option(["--json", "as_json"], is_flag=True, help="Print JSON, and nothing else."),
    ]
    return made


def pairs(typed: Iterable[str], option: str) -> dict[str, str]:
    found = {}
    for each in typed:
        name, equals, value = each.partition("=")
        if not equals or not name.strip():
            raise InputError(f"{option} takes NAME=VALUE, not {quote(each)}.")
        if name.strip() in found:
            raise InputError(f"{option} gives {quote(name)} twice.")
        found[name.strip()] = value
    return found


def problem_json(problem: Problem) -> dict[str, Json]:
    return {name: getattr(problem, name) for name in ("severity", "code", "step", "line", "message")}


def problem_line(problem: Problem) -> str:
    place = f"line {problem.line}: " if problem.line else ""
    return f"{place}{problem.severity}: {problem.message} [{problem.code}]"
