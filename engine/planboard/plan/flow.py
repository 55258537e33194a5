"""Under which choices each step runs, assuming that any rule may hold and any step may fail."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import networkx as nx

from .graph import Node, WrittenGraph
from .model import Step
from .ways import ALWAYS, NEVER, Choices, Ways


class Flow:
    """When each step runs, for the steps that are neither on a cycle nor after one."""

    def __init__(self, structure: WrittenGraph, *, all_on: bool = False) -> None:
        """With `all_on`, steps that are switched off count as on."""
        self._structure = structure
        nodes: list[Node] = []
        with suppress(nx.NetworkXUnfeasible):
            for generation in nx.topological_generations(structure.order):
                nodes += generation
        self.has_cycle = len(nodes) < len(structure.order)
        self.steps = [structure.steps[node] for node in nodes if isinstance(node, str)]
        """Each after all that precede it."""
        if all_on:
            self.steps = [replace(step, disabled=False) if step.disabled else step for step in self.steps]
        self.bits = {step.id: 1 << index for index, step in enumerate(self.steps)}
        self.before = self._reached(nodes, structure.order.reverse(copy=False))
        """The bits of the steps that precede each step: `WrittenGraph.precedes` for many steps at once."""
        self.after = self._reached(nodes[::-1], structure.order)

    @cached_property
    def may(self) -> "Runs":
        """What this rules out never happens."""
        return Runs(self._structure, self.steps, generous=True)

    @cached_property
    def can(self) -> "Runs":
        """What this allows does happen under some choices. It differs from `may` only in very tangled plans."""
        return self.may if self.may.choices.exact else Runs(self._structure, self.steps, generous=False)

    def is_done_whenever(self, step_id: str, other: str) -> bool:
        """True only if the step is done in each run that starts the other."""
        return self.may.choices.implies(self.may.starts[other], self.can.done[step_id])

    def steps_in(self, mask: int) -> Iterator[Step]:
        """The last first."""
        while mask:
            index = mask.bit_length() - 1
            yield self.steps[index]
            mask ^= 1 << index

    def _reached(self, nodes: list[Node], graph: "nx.DiGraph[Node]") -> dict[Node, int]:
        reached: dict[Node, int] = {}
        for node in nodes:
            mask = 0
            for other in graph.successors(node):
                mask |= reached.get(other, 0) | (self.bits.get(other, 0) if isinstance(other, str) else 0)
            reached[node] = mask
        return reached


class Runs:
    """The choices under which each step starts, calls its tool and is done.

    A lap is treated as a run: `repeat` rules are outcomes that lead nowhere, and other steps see the last lap.
    """

    def __init__(self, structure: WrittenGraph, steps: list[Step], *, generous: bool) -> None:
        self._structure = structure
        self._generous = generous
        self.choices = Choices(steps, generous=generous)
        self.starts: dict[str, Ways] = {}
        self.calls: dict[str, Ways] = {}
        """When it starts and has all that it refers to."""
        self.done: dict[str, Ways] = {}
        self.routes: dict[str, dict[str, list[Ways]]] = defaultdict(lambda: defaultdict(list))
        """For each target and source, when each rule between them is taken."""
        self._errors: dict[str, list[Ways]] = defaultdict(list)
        self.stuck: list[Step] = []
        """The steps that never call their tool. Each then counts as `join: any`, so that one slip is one problem."""
        self.idle: set[str] = set()
        """The steps that are switched off, and those that never call their tool for that reason."""
        for step in steps:
            self._follow(step)

    def taking(self, step: Step, rule: int) -> Ways:
        return self.choices.all_of(self.done[step.id], self.choices.taking(step, rule))

    def failing(self, step: Step) -> Ways:
        return self.choices.all_of(self.starts[step.id], self.choices.failing(step))

    def led_to(self, step_id: str) -> Ways:
        """When a route or an `on_error` to the step is taken."""
        rules = (ways for each in self.routes[step_id].values() for ways in each)
        return self.choices.any_of(*rules, *self._errors[step_id])

    def saved(self, name: str) -> Ways:
        """When a variable has a value from one of the steps followed so far. A save outlasts its lap."""
        writers = self._structure.writers[name]
        if any(self._structure.loops_around[each] for each in writers):
            return ALWAYS
        return self.choices.any_of(*(self.done[each] for each in writers if each in self.done))

    def _follow(self, step: Step) -> None:
        starts, calls = self._entry(step, self._structure.joins_any(step))
        if step.disabled:
            starts = calls = NEVER
        if calls == NEVER and (step.disabled or not self.idle.isdisjoint(self._structure.graph.pred[step.id])):
            self.idle.add(step.id)
        elif calls == NEVER and self._generous:
            self.stuck.append(step)
            starts, calls = self._entry(step, True)
        self.starts[step.id], self.calls[step.id] = starts, calls
        self.done[step.id] = self.choices.all_of(calls, self.choices.succeeding(step))
        for index, rule in enumerate(step.rules):
            for target in rule.to:
                if not rule.repeat and target in self._structure.steps:
                    self.routes[target][step.id].append(self.taking(step, index))
        for target in step.on_error:
            self._errors[target].append(self.failing(step))

    def _entry(self, step: Step, joins_any: bool) -> tuple[Ways, Ways]:
        """When the step starts, and when it also has all that it refers to."""
        choices, structure = self.choices, self._structure
        if sources := set(structure.routed_from[step.id]):
            taken = self.led_to(step.id)
            if joins_any:
                return taken, taken
            gates = (self.done[each] for each in step.depends_on if each in self.done and each not in sources)
            starts = choices.all_of(taken, *gates)
            return starts, choices.all_of(starts, *(self.done[each] for each in structure.refers_to[step.id]))
        saved = map(self.saved, structure.needed_variables(step.id))
        begun = (self.starts[each] for each in structure.needed_starts(step.id))
        needs = [*(self.done[each] for each in structure.needs[step.id]), *saved, *begun] or [ALWAYS]
        starts = choices.any_of(*needs) if joins_any else choices.all_of(*needs)
        return starts, starts
