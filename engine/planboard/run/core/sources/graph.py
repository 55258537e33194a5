"""The children of a step whose tool is a user's graph: its nodes, which `core.graph` runs."""

from ....plan.errors import InputError
from ...model.events import InnerPlan
from ...model.records import plan_id_of
from .source import Source


class Graph(Source):
    def open(self) -> tuple[str, InnerPlan]:
        spec = self.parent.structure.catalog.require(self.parent.step.tool)
        if spec.fault or not spec.graph:
            raise InputError(spec.fault)
        inner = InnerPlan(name=spec.name, plan=spec.graph)
        return plan_id_of(inner), inner
