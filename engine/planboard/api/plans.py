"""Loading, checking and running a plan from Python."""

import asyncio
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import blake2b
from pathlib import Path

from ..examples import supply_tools
from ..formats.opening import open_text, read_text
from ..plan.check.inner_plans import inner_plan_problems
from ..plan.errors import InputError
from ..plan.model import Document
from ..plan.problems import Problem, refuse_errors
from ..plan.values import Json
from ..run.host.conversations import plan_key, start_turn
from ..run.host.inner_plans import InnerPlans
from ..run.host.new_run import Options
from ..run.host.runner import Runner, toolbox_of
from ..run.model.budgets import Budget
from ..store.plans import PlanStore
from ..store.workspace import Workspace
from .runs import Folder, StoredRun, given_inputs


@dataclass(frozen=True)
class LoadedPlan:
    document: Document
    """The plan as plain JSON, as far as it could be read."""
    problems: list[Problem]
    name: str
    workspace: Workspace
    key: str = ""
    """What its conversations are filed under."""

    def check(self) -> None:
        """Raise InvalidPlan if the plan has an error. Warnings pass."""
        refuse_errors(self.problems)

    def start(
        self,
        inputs: Mapping[str, Json] | None = None,
        *,
        pins: Mapping[str, Json] | None = None,
        budget: Budget | None = None,
        chat: str | None = None,
    ) -> StoredRun:
        """Start a run, and give it at once. It goes on for as long as this process lives.

        With `chat`, the run is the next turn of the conversation of that name.
        """
        runner, run_id = self._start(inputs, chat, {"pins": pins, "budget": budget})
        return StoredRun(runner, runner.load(run_id))

    def run(
        self,
        inputs: Mapping[str, Json] | None = None,
        *,
        pins: Mapping[str, Json] | None = None,
        budget: Budget | None = None,
        chat: str | None = None,
    ) -> StoredRun:
        """Run until the plan ends or waits for a person. A run that fails is returned, not raised."""
        runner, run_id = self._start(inputs, chat, {"pins": pins, "budget": budget})
        return StoredRun(runner, runner.wait(run_id))

    async def arun(
        self,
        inputs: Mapping[str, Json] | None = None,
        *,
        pins: Mapping[str, Json] | None = None,
        budget: Budget | None = None,
        chat: str | None = None,
    ) -> StoredRun:
        """`run` for async code. Cancelling it stops the run."""
        starting = asyncio.ensure_future(asyncio.to_thread(self.start, inputs, pins=pins, budget=budget, chat=chat))
        try:
            return await (await asyncio.shield(starting)).async_wait()
        except asyncio.CancelledError:
            await asyncio.to_thread((await starting).stop)
            raise

    def _start(self, inputs: Mapping[str, Json] | None, chat: str | None, options: Options) -> tuple[Runner, str]:
        self.check()
        runner, given = Runner.of(self.workspace), given_inputs(self.document, inputs)
        return runner, start_turn(runner, self.key, chat, self.document, given, {"name": self.name, **options})


def load(file: str | os.PathLike[str], *, workspace: Folder = None, task: str | None = None) -> LoadedPlan:
    """Read and check a file in any dialect. Only a file that cannot be read as text raises InputError."""
    if not os.path.exists(file) and (plans := PlanStore(Workspace.open(workspace))).exists(name := Path(file).stem):
        raise InputError(f"There is no file {file}. The plan of that name is {plans.path(name)}.")
    plan = parse(read_text(Path(file)), workspace=workspace, task=task, name=Path(file).stem)
    return replace(plan, key=plan_key(plan.workspace, Path(file)))


def parse(text: str, *, workspace: Folder = None, task: str | None = None, name: str = "") -> LoadedPlan:
    """Read and check a plan's text, in any dialect."""
    if not isinstance(text, str):
        raise InputError(f"parse takes text, not a {type(text).__name__}. Use load for a file, or json.dumps for data.")
    home = Workspace.open(workspace)
    supply_tools(home, text)
    opened = open_text(text, toolbox_of(home).catalog(), task=task, will_run=True)
    if opened.structure:
        inner = InnerPlans(toolbox_of(home))
        opened = opened.with_problems(inner_plan_problems(opened.structure, inner.plan))
    return LoadedPlan(
        opened.document,
        opened.problems,
        name,
        home,
        name or f"text/{blake2b(ascii(text).encode(), digest_size=8).hexdigest()}",
    )
