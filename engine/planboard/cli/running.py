"""Commands that run plans."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

import click

from .. import planner
from ..api import load
from ..formats import planfile
from ..formats.opened import TASK
from ..formats.opening import read_text
from ..plan.errors import InputError
from ..plan.problems import refuse_errors
from ..plan.values import Json, json_or_text
from ..run.host import answers
from ..run.host.conversations import start_turn
from ..run.host.new_run import Options
from ..run.host.reviews import STEPS, is_review
from ..run.model.budgets import Budget, typed_budget
from ..run.model.events import Breakpoint
from ..store.plans import PlanStore
from ..store.turns import TurnStore
from ..tools import loop
from .console import DONE, Console, command, pairs, problem_line
from .files import typed_inputs
from .following import follow, outcome

_inputs = click.option(
    "-i", "--input", "inputs", multiple=True, metavar="NAME=VALUE", help="An input. For a file, its path."
)
_breaks = click.option(
    "--break",
    "breaks",
    multiple=True,
    metavar="STEP",
    help="Pause before the step, or after it with STEP:after. tool:NAME stands for every call of a tool.",
)


def _budget(function: Callable[..., int]) -> Callable[..., int]:
    """The two options that make up the argument `budget`."""

    @click.option("--token-budget", metavar="N", help='Stop before any model call past N tokens. "none" is no limit.')
    @click.option("--cost-budget", metavar="USD", help="The same for a cost in US dollars, such as 0.50.")
    @wraps(function)
    def budgeted(console: Console, token_budget: str | None, cost_budget: str | None, **others: Any) -> int:
        if "" in (token_budget, cost_budget):  # as from a variable that is not set
            raise InputError('A budget is empty. Give an amount, or "none" for no limit.')
        return function(console, budget=typed_budget(token_budget, cost_budget), **others)

    return budgeted


@command
@click.argument("file")
@_inputs
@click.option("--task", help='The task that a ReWOO plan answers, or the input "task" of a plan file.')
@click.option("--chat", metavar="NAME", help="Go on with the conversation of this name, or start it.")
@click.option("--pin", "pins", multiple=True, metavar="STEP=VALUE", help="Use this output, and do not call the tool.")
@_breaks
@click.option("--queue", is_flag=True, help="Hand the run to the workers of a shared database, and wait for it.")
@_budget
def run(
    console: Console,
    file: str,
    inputs: tuple[str, ...],
    task: str | None,
    chat: str | None,
    pins: tuple[str, ...],
    breaks: tuple[str, ...],
    queue: bool,
    budget: Budget,
) -> int:
    """Run a plan in any dialect, and print its result."""
    plan = load(file, workspace=console.workspace.root, task=task)
    plan.check()
    for warning in plan.problems:
        console.say(problem_line(warning))
    given = typed_inputs(plan.document, inputs)
    if task and TASK in (plan.document.get("inputs") or {}):
        given.setdefault(TASK, task)
    elif task:
        console.say(f'--task is not used, because the plan has no input "{TASK}".')
    options = Options(
        name=plan.name,
        origin="cli",
        pins=_values(pins, "--pin"),
        queue=queue,
        budget=budget,
        breakpoints=_breakpoints(breaks),
    )
    run_id = start_turn(console.runner, plan.key, chat, plan.document, given, options)
    if chat and (turn := TurnStore(console.runner.journal.database).turn(run_id)) and turn["remembered"]:
        console.say(f"#history holds only the last {turn['remembered']} of the conversation's turns.")
    return follow(console, run_id)


@command
@click.argument("task")
@click.option("--routed", is_flag=True, help="Ask for a routed plan instead of a ReWOO one.")
@click.option("--tool", "tools", multiple=True, metavar="NAME", help="Plan with these tools only.")
@click.option("--model", metavar="NAME", help="The model that plans, from planboard.toml.")
@click.option("--save", metavar="NAME", help="Keep the plan in plans/ under this name.")
@_budget
def ask(
    console: Console,
    task: str,
    routed: bool,
    tools: tuple[str, ...],
    model: str | None,
    save: str | None,
    budget: Budget,
) -> int:
    """Have a model plan the task, run the plan, and print the answer."""
    planning = planner.make_plan(task, console.runner.toolbox, routed=routed, tools=list(tools) or None, model=model)
    planned = loop.submit(planning).result()
    console.say(planned.text.strip() + "\n")
    name = PlanStore(console.workspace).create(save, planfile.write(planned.document)).name if save else "ask"
    refuse_errors(planned.problems)
    run_id = console.runner.start(planned.document, name=name, origin="cli", planning=planned.exchanges, budget=budget)
    return follow(console, run_id)


@command
@click.argument("run_id", metavar="RUN")
@click.option("--approve", multiple=True, metavar="STEP", help="Let a waiting step run.")
@click.option("--reject", multiple=True, metavar="STEP", help="Fail a waiting step.")
@click.option("--answer", multiple=True, metavar="STEP=VALUE", help="Answer an ask step.")
@click.option("--edit", multiple=True, metavar="STEP=FILE", help="Run a planner's round as the file has it.")
@_budget
def resume(
    console: Console,
    run_id: str,
    approve: tuple[str, ...],
    reject: tuple[str, ...],
    answer: tuple[str, ...],
    edit: tuple[str, ...],
    budget: Budget,
) -> int:
    """Go on after a pause, a wait, a failure or a crash. No committed step runs again."""
    runner = console.runner
    before, waits = runner.load(run_id), runner.waiting(run_id)
    typed: list[tuple[str, answers.Reply]] = [
        *((label, {"approve": True}) for label in approve),
        *(
            (label, {"approve": True, "args": {STEPS: read_text(file)}})
            for label, file in pairs(edit, "--edit").items()
        ),
        *((label, answers.REJECTION) for label in reject),
        *((label, {"answer": value}) for label, value in _values(answer, "--answer").items()),
    ]
    replies = [
        (each, reply)
        for label, reply in typed
        for each in answers.by_label(waits, label, several=reply.keys() == {"approve"})
    ]
    for each in (each for each, reply in replies if "args" in reply and not is_review(before, each)):
        raise InputError(f"{each.label} is no round of a planner, so --edit cannot change it.")
    if replies and budget:  # first, so that it holds for what the answers set going
        runner.send(run_id, {"do": "resume", "budget": budget})
    answers.send(runner, replies)
    if replies and before.status == "paused":
        with suppress(InputError):  # the answers may have ended it
            runner.send(run_id, {"do": "continue"})
    elif not replies and before.status != "done":
        runner.send(run_id, {"do": "resume", "budget": budget})
    return follow(console, run_id, after=before.seq)


@command
@click.argument("run_id", metavar="RUN")
def stop(console: Console, run_id: str) -> int:
    """Cancel a run that is queued, running, waiting or paused."""
    console.runner.send(run_id, {"do": "stop"})
    run = console.runner.wait(run_id)
    console.print_json(run.as_json())
    console.print(outcome(console, run))
    return DONE


@command
@click.argument("run_id", metavar="RUN")
@click.option("--set", "outputs", multiple=True, metavar="STEP=VALUE", help="Give the step this output.")
@click.option("--plan", "file", metavar="FILE", help="Use this plan instead of the run's own.")
@_inputs
@click.option("--rerun", multiple=True, metavar="STEP", help="Call the step again although nothing changed for it.")
@_breaks
@_budget
def fork(
    console: Console,
    run_id: str,
    outputs: tuple[str, ...],
    file: str | None,
    inputs: tuple[str, ...],
    rerun: tuple[str, ...],
    breaks: tuple[str, ...],
    budget: Budget,
) -> int:
    """Start a new run from an old one, calling only what the change affects."""
    old = console.runner.load(run_id).setup
    document = old["plan"]
    if file:
        task = old["inputs"].get(TASK)
        plan = load(file, workspace=console.workspace.root, task=task if isinstance(task, str) else None)
        plan.check()
        document = plan.document
    given = typed_inputs(document, inputs)
    forked = console.runner.fork(
        run_id,
        outputs=_values(outputs, "--set"),
        document=document,
        inputs=given,
        origin="cli",
        rerun=rerun,
        budget=budget,
        breakpoints=_breakpoints(breaks),
    )
    return follow(console, forked)


def _values(typed: tuple[str, ...], option: str) -> dict[str, Json]:
    return {name: json_or_text(text) for name, text in pairs(typed, option).items()}


def _breakpoints(typed: tuple[str, ...]) -> list[Breakpoint]:
    return [
        Breakpoint(
            step=each.removesuffix(":after").removesuffix(":before"),
            at="after" if each.endswith(":after") else "before",
        )
        for each in typed
    ]
