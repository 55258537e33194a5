"""The plans in `plans/` that `plan` steps run."""

from ...formats.opening import open_file
from ...plan.errors import InputError
from ...plan.model import Plan, Step
from ...plan.nodes import graph_under
from ...plan.problems import refuse_errors
from ...plan.read import read_plan
from ...plan.structure import Structure
from ...plan.values import as_text
from ...runtime.given import plain_json
from ...store.plans import PlanStore
from ...tools.toolbox import Toolbox
from ..model.events import InnerPlan
from ..model.records import plan_id_of


class InnerPlans:
    """Opens inner plans. Each file is read and checked once, however many items run it."""

    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox
        self._opened: dict[str, tuple[str, InnerPlan]] = {}
        self._structures: dict[str, Structure] = {}

    def open(self, file: str) -> tuple[str, InnerPlan]:
        """The plan, and an id that changes with its text. Raises InputError."""
        if file not in self._opened:
            inner = self._read(file)
            self._opened[file] = plan_id_of(inner), inner
        return self._opened[file]

    def structure(self, plan_id: str, inner: InnerPlan) -> Structure:
        if plan_id not in self._structures:
            self._structures[plan_id] = Structure.of(inner["plan"], self._toolbox.catalog())
        return self._structures[plan_id]

    def plan(self, file: str) -> Plan:
        """Raises InputError."""
        return self.structure(*self.open(file)).plan

    def plan_of(self, step: Step) -> Plan | None:
        """The plan that a `plan` step names outright, if it can run, or the nodes of a user's graph."""
        if (graph := graph_under(step, catalog := self._toolbox.catalog())) is not None:
            return read_plan(graph)[0]
        if not (spec := catalog.find(step.tool)) or spec.reaches != "plan":
            return None
        file = spec.name_arguments(step.args).get("file")
        try:
            return self.plan(as_text(file))
        except InputError:
            return None

    def _read(self, file: str) -> InnerPlan:
        if (path := PlanStore(self._toolbox.workspace).inner_path(file)) is None:
            raise InputError("There is no such file in plans/.")
        opened = open_file(path, self._toolbox.catalog())
        refuse_errors(opened.problems)
        self._toolbox.secrets.refuse(opened.document, "The plan")
        return InnerPlan(name=path.stem, plan=plain_json(opened.document, "The plan"))
