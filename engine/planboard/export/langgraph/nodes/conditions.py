"""Conditions on a step's output: its routes, and its accept check."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ....plan.conditions import fillable
from ....plan.model import Step
from ....plan.references import Sourced
from ....plan.signature import Catalog
from ....plan.values import Json
from ....runtime.oracle import StepOracle, Tester
from ....tools.loop import submit
from .files import RUN_FILES
from .step import GraphStep


class Conditions:
    """Tests the conditions of a graph. Only "python", "tool" and "judge" need a toolkit."""

    def __init__(self, toolkit: Tester | None = None) -> None:
        self._toolkit = toolkit

    def holds(self, step: GraphStep, condition: Json, *, unless: Sequence[Json] = ()) -> bool:
        """Whether the condition holds for the output. One that cannot be tested fails the step.

        Args:
            unless: Other keys of the same route. One of them that the output equals more exactly wins.
        """
        output = Sourced(step.output, "model") if step.entry.get("is_reply") else step.output
        return submit(self._oracle(step, condition, output).holds(condition, output, unless)).result()

    def accept(self, condition: Json) -> Callable[[GraphStep, Step, Json, bool], tuple[str, tuple[int, ...]] | None]:
        """A check for `Tools.call`."""

        def check(step: GraphStep, planned: Step, output: Json, by_item: bool) -> tuple[str, tuple[int, ...]] | None:
            oracle, planned = self._oracle(step, condition, output), replace(planned, accept=condition)
            if (miss := submit(oracle.miss(planned, output)).result()) is None:
                return None
            return miss, submit(oracle.items_to_retry(planned, output)).result() if by_item else ()

        return check

    def _oracle(self, step: GraphStep, condition: Json, output: Json) -> StepOracle:
        own = dict.fromkeys(filter(None, (step.declared.id, step.declared.save_as)), output)
        read = step.names.references(fillable(condition))
        step.require(*(each.key for each in read if each.known and each.key not in own))
        catalog = self._toolkit.catalog() if self._toolkit else Catalog([])
        oracle = StepOracle(self._toolkit, catalog, step.names, step.bindings.plus(own), step.declared.timeout)
        if self._toolkit:
            oracle.context.files = RUN_FILES.get()
        return oracle
