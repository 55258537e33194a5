"""The children of a `plan` step: the steps of a file in `plans/`."""

from collections.abc import Callable

from ....plan.errors import InputError, StepError
from ....plan.values import Json, as_text, quote
from ....runtime.inputs import complete_inputs
from ....runtime.typed_inputs import as_passed
from ...model.events import InnerPlan
from ...model.records import Frame, inner_inputs
from .source import Ending, Source


class PlanFile(Source):
    def open(self) -> tuple[str, InnerPlan]:
        plans = self.parent.context.plans
        try:
            plan_id, inner = plans.open(self._file)
            plan = plans.structure(plan_id, inner).plan
            complete_inputs(plan, as_passed(plan.inputs, plan.form, inner_inputs(self.parent.args)))
        except InputError as error:
            raise InputError(f"The plan {quote(self._file)} cannot run. {error}") from None
        return plan_id, inner

    def next(self, frame: Frame, result: Callable[[], Json]) -> Ending:
        try:
            return Ending(result())
        except StepError as error:
            raise StepError(f"The plan {quote(self._file)} failed. {error}") from None

    @staticmethod
    def continues(old: dict[str, Json], new: dict[str, Json]) -> bool:
        return old.get("file") == new.get("file")

    @property
    def _file(self) -> str:
        return as_text(self.parent.args.get("file", ""))
