"""A plan's whole graph, which the check, the scheduler, the canvas and the exports all read."""

from dataclasses import replace

from .graph import Loop, Node, WrittenGraph
from .groups import as_call, group_documents, outer_references, with_names_around, with_sources
from .keywords import ALL
from .model import Document, Plan
from .previous_laps import Reading, backward_readings
from .read import read_plan
from .signature import Catalog
from .waits import find_waits

__all__ = ["Loop", "Node", "Structure"]


class Structure(WrittenGraph):
    """The graph as the plan spells it, and an edge for each wait of a variable's reader.

    A reference that reads the previous lap draws no edge.
    """

    def __init__(self, plan: Plan, catalog: Catalog) -> None:
        plan = with_names_around(plan)
        documents = group_documents(plan)
        self.groups = {step_id: Structure.of(document, catalog) for step_id, document in documents.items()}
        if self.groups:
            steps = (as_call(step, self.groups[step.id]) if step.id in self.groups else step for step in plan.steps)
            plan = replace(plan, steps=tuple(steps))
        super().__init__(plan, catalog)
        if plan.around is not None:
            self.plan = replace(plan, inputs=dict.fromkeys(key.removesuffix(ALL) for key in outer_references(self)))
        self.group_documents = {step_id: with_sources(self, step_id, each) for step_id, each in documents.items()}
        """Each group as a plan of its own."""
        self.stranded: dict[Reading, Loop | None] = {}
        """The references to later steps that no loop carries, each with the loop around its reader."""
        self._place_references()

    def _place_references(self) -> None:
        tried: list[tuple[frozenset[Reading], dict[Reading, Loop | None]]] = []
        for backward in list(backward_readings(self)):
            self._connect(backward)
            kept = frozenset(each for each in backward if self.loop_carrying(*each))
            if kept == backward:
                return
            tried.append((kept, {each: next(iter(self.loops_around[each[1]]), None) for each in backward - kept}))
        # The references that no loop carries stay edges, so that the check reports their circle.
        kept, self.stranded = max(tried, key=lambda each: len(each[0]), default=(frozenset(), {}))
        self._connect(kept)

    def _connect(self, backward: frozenset[Reading]) -> None:
        if backward or any(self.carried.values()):
            self._draw(backward)
        waits, races = find_waits(self)
        self.races = races
        """The waits that would go round in a circle. They draw no edge."""
        self._add_waits(waits)

    def holding(self, name: str) -> "Structure | None":
        """That of the group which a name such as `outer/inner` leads into. None if it leads through another parent."""
        group, slash, rest = name.partition("/")
        return self if not slash else self.groups[group].holding(rest) if group in self.groups else None

    @classmethod
    def of(cls, document: Document, catalog: Catalog) -> "Structure":
        return cls(read_plan(document)[0], catalog)
