"""The inner plans of what the Studio has open, as their files are now."""

from collections import deque
from contextlib import suppress

from typing_extensions import TypedDict

from ..plan.check.inner_plans import inner_plan_problems
from ..plan.errors import InputError
from ..plan.groups import plan_in
from ..plan.model import Plan, Step
from ..plan.nodes import graph_under
from ..plan.problems import Problem
from ..plan.read import read_plan
from ..plan.signature import Catalog
from ..plan.structure import Structure
from ..plan.values import as_text
from ..plan.view import PlanView, has_children, view_plan
from ..run.host.inner_plans import InnerPlans
from ..run.model.breakpoints import tool_named, tool_refusal
from ..run.model.events import InnerPlan
from ..run.model.paths import segments
from ..run.model.records import plan_id_of
from ..run.model.refusals import step_refusal
from ..store.files import stamp_of
from ..store.plans import PlanStore
from ..tools.toolbox import Toolbox

_MOST_PARENTS = 500
"""A plan that calls itself has parents without end."""


class PlannedChildren(TypedDict):
    """What a parent would run now."""

    plan: str | None
    """The id of its plan, or None with a `note` that says why that is not known."""
    note: str
    file: str | None
    """The name under which the Studio opens that plan."""


class InnerView(TypedDict):
    plans: dict[str, PlanView]
    """By id: the shown run's own copies, and the files as they are now."""
    planned: dict[str, PlannedChildren]
    """By the name of each parent, at any depth."""


class InnerFiles:
    """Files are read when they are first asked for, and again once one of them has changed."""

    def __init__(self, toolbox: Toolbox, catalog: Catalog) -> None:
        self._toolbox = toolbox
        self._catalog = catalog
        self._store = PlanStore(toolbox.workspace)
        self._plans = InnerPlans(toolbox)
        self._stamps: dict[str, object] = {}
        self.changes = 0

    def refresh(self, catalog: Catalog) -> None:
        if catalog is not self._catalog or any(self._stamp(file) != stamp for file, stamp in self._stamps.items()):
            self._catalog, self._plans, self._stamps = catalog, InnerPlans(self._toolbox), {}
            self.changes += 1

    def refusal(self, plan: Plan, name: str) -> str | None:
        """Why no step or child of the plan has that name."""
        return step_refusal(plan, name, self._plan_of)

    def stop_refusal(self, plan: Plan, name: str) -> str | None:
        """Why no breakpoint can have that name, which may be a tool's."""
        return self.refusal(plan, name) if tool_named(name) is None else tool_refusal(name, self._catalog)

    def step_named(self, plan: Plan, name: str) -> Step | None:
        """None also for a child whose plan is not known before it runs."""
        first, slash, rest = name.partition("/")
        step = plan.by_id.get(segments(first)[0].id)
        if not (step and slash):
            return step
        inner = plan_in(step) or self._plan_of(step)
        return self.step_named(inner, rest) if inner else None

    def parents(self, structure: Structure) -> dict[str, tuple[PlannedChildren, Structure | None]]:
        """Each parent at any depth by its name, nearest first, with its plan."""
        found: dict[str, tuple[PlannedChildren, Structure | None]] = {}
        ahead = deque([("", structure)])
        while ahead and (len(found) < _MOST_PARENTS or structure.holding(ahead[0][0])):
            prefix, owner = ahead.popleft()
            for step in owner.plan.steps:
                if has_children(owner.catalog.find(step.tool)) or graph_under(step, self._catalog):
                    _, inner = found[prefix + step.id] = self._planned(owner, step)
                    if inner:
                        ahead.append((f"{prefix}{step.id}/", inner))
        return found

    def problems(self, structure: Structure) -> list[Problem]:
        return list(inner_plan_problems(structure, lambda file: self._open(file)[1].plan))

    def views(self, structure: Structure) -> dict[str, PlanView]:
        """By the plans' ids."""
        by_id = {planned["plan"]: inner for planned, inner in self.parents(structure).values()}
        return {plan_id: view_plan(inner) for plan_id, inner in by_id.items() if plan_id and inner}

    def _planned(self, owner: Structure, step: Step) -> tuple[PlannedChildren, Structure | None]:
        if inner := owner.groups.get(step.id):
            plan_id = plan_id_of(InnerPlan(name=step.id, plan=owner.group_documents[step.id]))
            return PlannedChildren(plan=plan_id, note="", file=None), inner
        if graph := graph_under(step, self._catalog):
            plan_id = plan_id_of(nodes := InnerPlan(name=graph["name"], plan=graph))
            return PlannedChildren(plan=plan_id, note="", file=None), self.structure(plan_id, nodes)
        if fault := owner.catalog.require(step.tool).fault:
            return PlannedChildren(plan=None, note=fault, file=None), None
        file = self._file_of(step)
        if owner.catalog.require(step.tool).reaches != "plan":
            return PlannedChildren(plan=None, note="Its steps appear here as it runs.", file=None), None
        if not file or list(owner.names.references(file)):
            note = "Its plan is chosen as it runs." if file else "It names no plan yet."
            return PlannedChildren(plan=None, note=note, file=None), None
        name = self._store.name_of(file)
        try:
            plan_id, inner = self._open(file)
        except InputError as error:
            return PlannedChildren(plan=None, note=f"Its plan cannot run. {error}", file=name), None
        return PlannedChildren(plan=plan_id, note="", file=name), inner

    def _plan_of(self, step: Step) -> Plan | None:
        if (graph := graph_under(step, self._catalog)) is not None:
            return read_plan(graph)[0]
        with suppress(InputError):
            return self._open(self._file_of(step))[1].plan
        return None

    def open(self, file: str) -> tuple[str, InnerPlan]:
        if file not in self._stamps:
            self._stamps[file] = self._stamp(file)
        return self._plans.open(file)

    def structure(self, plan_id: str, inner: InnerPlan) -> Structure:
        return self._plans.structure(plan_id, inner)

    def _open(self, file: str) -> tuple[str, Structure]:
        plan_id, inner = self.open(file)
        return plan_id, self.structure(plan_id, inner)

    def _file_of(self, step: Step) -> str:
        spec = self._catalog.find(step.tool)
        return as_text(spec.name_arguments(step.args).get("file") or "") if spec else ""

    def _stamp(self, file: str) -> object:
        return (path := self._store.inner_path(file)) and stamp_of(path)
