"""The children of a group: the steps that it holds."""

from ....plan.values import Json
from ...model.events import InnerPlan
from ...model.records import plan_id_of
from .source import Source


class Group(Source):
    def open(self) -> tuple[str, InnerPlan]:
        step_id = self.parent.step.id
        inner = InnerPlan(name=step_id, plan=self.parent.structure.group_documents[step_id])
        return plan_id_of(inner), inner

    @staticmethod
    def continues(old: dict[str, Json], new: dict[str, Json]) -> bool:
        """Each child is weighed by what it reads itself."""
        return True
