"""What cases can run under, in place of the plan as it stands: another model, or another version."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..formats.opening import open_text
from ..plan.conditions import tests_of
from ..plan.groups import plan_in
from ..plan.model import Document, Plan, Step
from ..plan.problems import refuse_errors
from ..plan.signature import Catalog
from ..run.model.paths import segments
from ..run.model.refusals import InnerPlanOf
from ..store.plans import PlanStore
from .model import Case

CURRENT = "current"


@dataclass(frozen=True)
class Variant:
    model: str | None = None
    """It answers every request of the plan, whichever model that names. The default model still grades the cases."""
    version: str | None = None
    """What the plan is called if it is not the current one, such as `version 3`."""
    calls_pinned: bool = False
    """Whether the cases' pins are taken off the steps that ask a model."""

    @property
    def title(self) -> str:
        return ", ".join(filter(None, (self.version, self.model))) or "the current plan"


AS_IT_STANDS = Variant()


@dataclass(frozen=True)
class Side:
    """All that one batch of two needs."""

    variant: Variant
    document: Document
    cases: Sequence[Case]


def stored_version(store: PlanStore, name: str, number: int, catalog: Catalog) -> Document:
    """Raises InputError if there is no such version, or it cannot run."""
    opened = open_text(store.version(name, number).text, catalog)
    refuse_errors(replace(each, message=f"In version {number}: {each.message}") for each in opened.problems)
    return opened.document


class ModelSteps:
    """Tells which steps of a plan ask a model, by themselves or through a child."""

    def __init__(self, plan: Plan, catalog: Catalog, inner: InnerPlanOf) -> None:
        self._plan, self._catalog, self._inner = plan, catalog, inner
        self._known: dict[str, bool] = {}

    def __contains__(self, name: str) -> bool:
        if name not in self._known:
            self._known[name] = self._is_named(name)
        return self._known[name]

    def unpinned(self, case: Case) -> Case:
        pins = {name: value for name, value in case.pins.items() if name not in self}
        return replace(case, written=case.written | {"pins": pins})

    def _is_named(self, name: str) -> bool:
        *parents, last = (each.id for each in segments(name))
        plan = self._plan
        for parent in parents:
            step = plan.by_id.get(parent)
            if (inner := self._plan_under(step) if step else None) is None:
                return last.startswith("turn_")  # the other children of an agent or planner are its tools' calls
            plan = inner
        return last in plan.by_id and self._asks(plan.by_id[last], ())

    def _plan_under(self, step: Step) -> Plan | None:
        return plan_in(step) or self._inner(step)

    def _asks(self, step: Step, above: tuple[Plan, ...]) -> bool:
        if (tool := self._catalog.find(step.tool)) and tool.reaches == "model":
            return True
        if (inner := self._plan_under(step)) is None or inner in above:
            return False
        return any(self._is_judged(each) or self._asks(each, (*above, inner)) for each in inner.steps)

    def _is_judged(self, step: Step) -> bool:
        return any(key == "judge" for _, key, _ in tests_of(step, self._catalog.__contains__))
