"""A solver's evidence, from the steps that its record says it gathered."""

from ...plan.structure import Structure
from ...tools.context import Evidence
from ..model.records import Frame, StepRecord


def evidence_of(structure: Structure, frame: Frame, solver: StepRecord) -> list[Evidence]:
    if not solver["gathered"]:
        return []
    captions = structure.captions(solver["id"])
    read = (frame.records[step_id, lap] for step_id, lap in solver["gathered"])
    return [
        Evidence(
            id=each["id"],
            description=captions.get(each["id"], ""),
            tool=each["tool"],
            args=each["args"],
            output=each["output"],
        )
        for each in read
    ]
