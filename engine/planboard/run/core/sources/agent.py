"""The children of an `agent` step: its turns, and the calls that they ask for."""

from collections.abc import Callable
from functools import cached_property

from ....plan.errors import StepError
from ....plan.signature import ToolSpec
from ....plan.values import Json
from ....tools.agents.agent import Agent, Answer
from ....tools.agents.conversation import TURN, Child, child_of
from ....tools.agents.offer import plan_as_tool
from ...model.records import Frame, StepRecord
from ..context import PlanSource
from .source import Ending, NewStep, Source, require_answers, tells_the_same


class AgentTurns(Source):
    def next(self, frame: Frame, result: Callable[[], Json]) -> Ending | list[NewStep]:
        require_answers(frame)
        move = self._agent.next(_children(frame))
        if isinstance(move, Answer):
            return Ending(move.value)
        return [NewStep(step, [(each, 1) for each in move.after], move.why) for step in move.steps]

    def given(self, frame: Frame, record: StepRecord) -> Json:
        try:
            return self._agent.request(_children(frame)[:-1], record["args"]) if record["tool"] == TURN else None
        except StepError as error:  # a tool has gone while the run was at rest
            return error

    @staticmethod
    def continues(old: dict[str, Json], new: dict[str, Json]) -> bool:
        return tells_the_same(old, new, "max_turns")

    @cached_property
    def _agent(self) -> Agent:
        parent = self.parent
        return Agent(parent.args, parent.structure.catalog, plan_tools(parent.context.plans), parent.rejections)


def plan_tools(plans: PlanSource) -> Callable[[str], ToolSpec]:
    """What `Offer` needs to offer the workspace's plans."""

    def plan_tool(file: str) -> ToolSpec:
        plan = plans.structure(*plans.open(file)).plan
        return plan_as_tool(file, plan.description or plan.name, plan.inputs)

    return plan_tool


def _children(frame: Frame) -> list[Child]:
    added = ((added["step"], each) for each in frame.records.values() if (added := each["added"]))
    return [child_of(step, each["args"], each["output"], each["error"], each["calls"]) for step, each in added]
