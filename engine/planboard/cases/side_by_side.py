"""Two batches of the same cases, each under its own model or version of the plan."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..plan.groups import every_step
from ..run.host.inner_plans import InnerPlans
from ..tools.toolbox import Toolbox
from .batch import Batch
from .changes import Change, compare_batches, count_cases
from .outcome import CaseOutcome
from .variants import ModelSteps


class CasePair(NamedTuple):
    name: str
    outcomes: tuple[CaseOutcome | None, CaseOutcome | None]
    """None where the case has not ended."""
    change: Change | None
    """Set if both sides ran to their end."""
    pinned: list[str]
    """The steps that would have asked a model, had the case not pinned them."""

    @property
    def differs(self) -> bool:
        return bool(self.change and self.change.differs)


@dataclass(frozen=True)
class SideBySide:
    toolbox: Toolbox
    left: Batch
    right: Batch

    @property
    def batches(self) -> tuple[Batch, Batch]:
        return self.left, self.right

    @property
    def titles(self) -> tuple[str, str]:
        left, right = (each.variant for each in self.batches)
        if left.version == right.version and left.model != right.model:
            return left.model or "the plan's own models", right.model or "the plan's own models"
        if left.model == right.model:
            return left.version or "the current plan", right.version or "the current plan"
        return left.title, right.title

    @cached_property
    def rows(self) -> list[CasePair]:
        changes = {each.after.index: each for each in compare_batches(self.left, self.right).pairs}
        left, right = ({outcome.index: outcome for outcome in batch.outcomes} for batch in self.batches)
        catalog, inner = self.toolbox.catalog(), InnerPlans(self.toolbox).plan_of
        askers = [ModelSteps(batch.plan, catalog, inner) for batch in self.batches]
        rows = []
        for index, name in enumerate(self.right.case_names):
            both = left.get(index), right.get(index)
            pinned = (
                step for each, asks in zip(both, askers, strict=True) if each for step in each.pinned if step in asks
            )
            rows.append(CasePair(name, both, changes.get(index), list(dict.fromkeys(pinned))))
        return rows

    @property
    def headline(self) -> str:
        changes = [row.change for row in self.rows if row.change]
        if not changes:
            return "No case has ended on both sides."
        verdicts, routes = sum(bool(each.turned) for each in changes), sum(bool(each.parting) for each in changes)
        results = sum(each.result_changed for each in changes)
        if self._compares_models and not any(batch.usage for batch in self.batches):
            return "No model was asked, so this says nothing about the two models."
        if not (verdicts or routes or results):
            return f"No verdict, route or result differs in {count_cases(len(changes))}."
        counts = f"the verdict differs in {verdicts:,}, the route in {routes:,} and the result in {results:,}"
        return f"Of {count_cases(len(changes))}, {counts}."

    @property
    def caveats(self) -> list[str]:
        """Each reason why the sides may look more alike than they are."""
        return list(self._caveats())

    @property
    def _compares_models(self) -> bool:
        return self.left.variant.model != self.right.variant.model

    def _caveats(self) -> Iterator[str]:
        catalog = self.toolbox.catalog()
        if pinned := [row for row in self.rows if row.pinned]:
            steps = ", ".join(dict.fromkeys(step for row in pinned for step in row.pinned))
            yield f"In {count_cases(len(pinned))}, a pin stands in for the model at {steps}, so that is not compared."
        if not self._compares_models:
            if self.left.ran(self.right.document, catalog):
                yield "The two versions differ in nothing that changes a run."
            return
        tools = (catalog.find(step.tool) for batch in self.batches for _, step in every_step(batch.plan))
        if graphs := dict.fromkeys(tool.name for tool in tools if tool and tool.graph is not None):
            yield f"A graph of your own makes its own models, so they are the same on both sides: {', '.join(graphs)}."
