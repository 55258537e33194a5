"""The lines of a graph module that add its edges."""

from collections.abc import Iterator
from dataclasses import dataclass

import networkx as nx

from ...plan.structure import Loop, Structure
from .joins import Choice, Unit, waiting_order
from .literals import Namespace, literal
from .one_path import Exits


@dataclass
class Edges:
    structure: Structure
    nodes: dict[str, str]
    """The node of each step."""
    start: str
    finish: str
    names: Namespace

    def plain(self, paths: dict[str, Exits]) -> Iterator[str]:
        yield _edge([self.start], self.nodes[next(iter(paths))])
        for step, exits in paths.items():
            ends = {answer: self.nodes[to] if to else self.finish for answer, to in exits.items()}
            if len(targets := list(dict.fromkeys(ends.values()))) == 1:
                yield _edge([self.nodes[step]], targets[0])
            else:
                yield _conditional(self.nodes[step], "steps.route", ends)

    def joining(self) -> Iterator[str]:
        order = waiting_order(self.structure)
        entries: dict[Unit, str] = dict(self.nodes.items())
        entries |= {loop: self.names.claim(f"{self.nodes[loop.head]}_lap") for loop in self.structure.loops}
        exits: dict[Unit, str] = dict(self.nodes.items())  # but for units whose own edges lead to their follower
        last = sorted((unit for unit in order if not order.out_degree(unit)), key=self._place)

        def edge(sources: list[Unit], target: str) -> Iterator[str]:
            if all(each in exits for each in sources):
                yield _edge([exits[each] for each in sorted(sources, key=self._place)] or [self.start], target)

        def sole_follower(unit: Unit) -> str | None:
            """The node after the unit, if there is one alone and it waits for nothing else."""
            after = list(order.successors(unit))
            if len(after) == 1 and order.in_degree(after[0]) == 1:
                return entries[after[0]]
            return self.finish if last == [unit] else None

        for unit in nx.lexicographical_topological_sort(order, key=self._place):
            if isinstance(unit, Loop):
                body = [step for step in self.nodes if step in unit.body]
                yield f"builder.add_node({entries[unit]!r}, steps.lap({unit.head!r}, body={literal(body)}))"
            if not isinstance(unit, Choice):
                yield from edge(list(order.predecessors(unit)), entries[unit])
            if isinstance(unit, str):
                continue
            if isinstance(unit, Choice) and len(ends := [step for step, to in unit.onward.items() if not to]) == 1:
                way_out = exits[unit] = self.nodes[ends[0]]
            elif follower := sole_follower(unit):
                way_out = follower
            else:
                first = unit.head if isinstance(unit, Loop) else unit.chooser
                way_out = exits[unit] = self.names.claim(f"after_{self.nodes[first]}")
                yield f"builder.add_node({way_out!r}, lambda state: None)"
            if isinstance(unit, Choice):
                yield from self._within(unit, way_out)
            else:
                again = {"again": self.nodes[unit.head], "leave": way_out}
                yield _conditional(entries[unit], f"steps.repeats({unit.head!r})", again)
        yield from edge(last, self.finish)

    def _within(self, choice: Choice, way_out: str) -> Iterator[str]:
        for step, onward in choice.onward.items():
            routed = [each for each in onward if self.structure.routed_from[each]]
            otherwise = next((self.nodes[each] for each in onward if each not in routed), way_out)
            ends = {each: self.nodes[each] for each in routed if self.nodes[each] != otherwise}
            declared = self.structure.steps[step]
            if len(onward) == 1 and len(declared.rules) < 2 and not declared.handles_failure:
                yield _edge([self.nodes[step]], self.nodes[onward[0]])
            elif ends:
                router = f"steps.branch({', '.join(map(repr, ends))})"
                yield _conditional(self.nodes[step], router, ends | {"(otherwise)": otherwise})
            elif self.nodes[step] != way_out:
                yield _edge([self.nodes[step]], otherwise)

    def _place(self, unit: Unit) -> tuple[int, bool]:
        step = unit.head if isinstance(unit, Loop) else unit.chooser if isinstance(unit, Choice) else unit
        return self.structure.steps[step].position, step != unit


def _edge(sources: list[str], target: str) -> str:
    return f"builder.add_edge({literal(sources if len(sources) > 1 else sources[0])}, {target!r})"


def _conditional(source: str, router: str, ends: dict[str, str]) -> str:
    spelled = list(ends) if list(ends) == list(ends.values()) else ends
    return f"builder.add_conditional_edges({source!r}, {router}, {literal(spelled)})"
