"""The arguments of one `planner` step, checked."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from ..plan.edits.draft import RawStep
from ..plan.errors import StepError
from ..plan.model import END
from ..plan.offered import plan_named
from ..plan.rounds import read_review, read_rounds
from ..plan.secrets import HeldSecret
from ..plan.signature import Catalog, ToolSpec
from ..plan.values import Json, in_text
from ..tools.agents.offer import Offer, Offered
from ..tools.services.history import read_history

_WRITABLE = re.compile(r"[^\W\d][\w.-]{0,80}")
"""What can stand before the bracket of a call."""


class _OfferedCatalog(Catalog):
    def __init__(self, tools: Iterable[ToolSpec], whole: Catalog) -> None:
        super().__init__(tools)
        self._whole = whole

    def secrets_in(self, value: Json) -> list[HeldSecret]:
        return self._whole.secrets_in(value)


class Terms:
    """Raises StepError."""

    def __init__(self, args: dict[str, Json], catalog: Catalog, plan_tool: Callable[[str], ToolSpec]) -> None:
        self.task = in_text(args.get("task")).strip()
        if not self.task:
            raise StepError("The task is empty. Say what the planner should find out or do.")
        self.model: Json = args.get("model")
        self.history = read_history(args.get("history"))
        self.review = read_review(args.get("review"))
        self.rounds = read_rounds(args.get("rounds"))
        offer = (each for each in Offer(args, catalog, plan_tool) if not each.spec.is_built_in("solve"))
        self._offered = {_spec(each).name: each for each in offer}
        if not self._offered:
            raise StepError("The planner has no tool to plan with. Its own last turn solves the task.")
        self.tools: Catalog = _OfferedCatalog(map(_spec, self._offered.values()), catalog)
        """A round is read and checked against these alone. A plan on offer is one of them."""

    @property
    def approvals(self) -> list[str]:
        return [name for name, each in self._offered.items() if each.needs_approval]

    def spelled(self, text: str) -> str:
        """With each `plan:NAME[` as the name under which that plan can be called."""
        for name, each in self._offered.items():
            text = text.replace(f"{each.name}[", f"{name}[") if plan_named(each.name) else text
        return text

    def name_of(self, step: RawStep) -> str:
        """What the model calls the tool of a step that has run."""
        file = step["args"].get("file") if step["tool"] == "plan" else None
        fitting = (
            name
            for name, each in self._offered.items()
            if (plan_named(each.name) or each.name) == (file or step["tool"])
        )
        return next(fitting, step["tool"])

    def to_run(self, step: RawStep) -> RawStep:
        """A checked step with its real tool, and any approval that the tool needs. Its failure is only evidence."""
        spec = self.tools.require(step["tool"])
        offered = self._offered[spec.name]
        args: Json = step.get("args")
        keys = offered.step(spec.name_arguments(args) if plan_named(offered.name) else args)
        return {key: value for key, value in (step | keys).items() if value is not None} | {"on_error": END}


def _spec(offered: Offered) -> ToolSpec:
    if plan_named(offered.name):
        return replace(offered.spec, name=offered.called, origin="workspace")
    return offered.spec if _WRITABLE.fullmatch(offered.name) else replace(offered.spec, name=offered.called)
