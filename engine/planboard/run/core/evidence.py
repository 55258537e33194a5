"""A done step as a solver reads it."""

from ...plan.model import Step
from ...tools.context import Evidence
from ..model.records import StepRecord


def evidence_of(step: Step, record: StepRecord) -> Evidence:
    description = step.description or step.name
    return Evidence(id=step.id, description=description, tool=step.tool, args=record["args"], output=record["output"])
