"""Guessing from the plan's flow which step a reference to a missing step should read instead."""

from ..edits.flow import alternatives_to
from ..model import END, Step
from ..structure import Structure


def step_before_gap(structure: Structure, reader: Step | None) -> str | None:
    """A deleted step leaves what it read with no reader. With no `reader`, the gap is in the plan's result."""
    read = structure.all_reads
    earlier = [step for step in structure.plan.steps if reader is None or step.position < reader.position]
    apart = alternatives_to(structure, reader.id) if reader else set()
    loose = [
        step.id
        for step in earlier
        if read.isdisjoint((step.id, step.save_as))
        and step.id not in apart
        and len(step.rules) < 2
        and not (reader and structure.precedes(reader.id, step.id))
    ]
    if loose:
        return None if _is_beside_a_gap(structure, loose[-1]) else loose[-1]
    unread = [name for name in structure.plan.inputs if name not in read]
    return unread[0] if len(unread) == 1 else None


def _is_beside_a_gap(structure: Structure, step_id: str) -> bool:
    """A rule that ends at once may have led to the deleted step, and this one is then on another branch."""
    choosers = (step for step in structure.plan.steps if len(step.rules) > 1 and structure.precedes(step.id, step_id))
    return any(rule.to == (END,) for step in choosers for rule in step.rules)
