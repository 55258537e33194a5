"""A plan's whole graph, which the check, the scheduler, the canvas and the exports all read."""

from .graph import Loop, Node, WrittenGraph
from .model import Document, Plan
from .read import read_plan
from .signature import Catalog
from .waits import find_waits

__all__ = ["Loop", "Node", "Structure"]


class Structure(WrittenGraph):
    """The graph as the plan spells it, and an edge for each wait of a variable's reader."""

    def __init__(self, plan: Plan, catalog: Catalog) -> None:
        super().__init__(plan, catalog)
        waits, races = find_waits(self)
        self.races = races
        """The waits that would go round in a circle. They draw no edge."""
        self._add_waits(waits)

    @classmethod
    def of(cls, document: Document, catalog: Catalog) -> "Structure":
        return cls(read_plan(document)[0], catalog)
