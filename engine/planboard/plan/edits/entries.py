"""What lets each step run, and whether another version of the plan holds it back less."""

from dataclasses import dataclass, replace
from functools import cached_property

import networkx as nx

from ..flow import Flow, Runs
from ..model import END, Rule, Step
from ..structure import Structure
from ..ways import ALWAYS, Ways


@dataclass(frozen=True)
class StepEntry:
    """A step runs if one of its routers leads to it, and all its needs are met or, if it joins any, one of them."""

    routers: frozenset[str]
    needs: frozenset[str]
    variables: frozenset[str]
    joins_any: bool


class Entries:
    def __init__(self, structure: Structure) -> None:
        self.structure = structure
        self.of = {step.id: _entry(structure, step) for step in structure.plan.steps}

    def always_runs(self, step_id: str) -> bool:
        return self._runs.starts.get(step_id) == ALWAYS

    def holds_back(self, step_id: str, other: "Entries") -> bool:
        """Whether there are choices under which this plan skips the step, and its entry in the other would not."""
        own, theirs = self.of[step_id], other.of[step_id]
        if own == theirs:
            return False
        if step_id not in self._runs.starts:
            return self._holds_back_in_a_cycle(step_id, own, theirs)
        runs = self._runs
        met = self._met(theirs, other, {step_id})
        if theirs.routers and own.routers:
            met = runs.choices.all_of(met, runs.led_to(step_id))
        # `Flow` takes a variable that a loop saves for one that always has a value.
        needs_each = not own.joins_any or len(own.needs) + len(own.variables) == 1
        lost = (self.structure.writers[name] for name in own.variables - theirs.variables if needs_each)
        earlier = ([each for each in writers if self.structure.precedes(each, step_id)] for writers in lost)
        saved = [runs.choices.any_of(*(runs.done.get(each, ALWAYS) for each in writers)) for writers in earlier]
        return not all(runs.choices.implies(met, ways) for ways in (runs.starts[step_id], *saved))

    @cached_property
    def _runs(self) -> Runs:
        structure = self.structure
        if (steps := tuple(map(_with_all_outcomes, structure.plan.steps))) != structure.plan.steps:
            structure = Structure(replace(structure.plan, steps=steps), structure.catalog)
        return Flow(structure).may

    def _met(self, entry: StepEntry, other: "Entries", seen: set[str]) -> Ways:
        """When the needs of the other plan's entry are met here. A step that only it has stands for its own needs."""
        runs = self._runs
        ways = [runs.saved(name) if name in self.structure.writers else ALWAYS for name in entry.variables]
        for need in entry.needs - seen:
            ways.append(runs.done[need] if need in runs.done else self._met(other.of[need], other, seen | {need}))
        return runs.choices.any_of(*ways) if ways and entry.joins_any else runs.choices.all_of(*ways)

    def _holds_back_in_a_cycle(self, step_id: str, own: StepEntry, theirs: StepEntry) -> bool:
        """No choices are known on or after a cycle, so whatever comes after a route is taken for a branch."""
        structure = self.structure
        lost = [need for need in own.needs - theirs.needs if not structure.precedes(step_id, need)]
        above = set(lost).union(*(nx.ancestors(structure.graph, need) for need in lost))
        is_routed = any(structure.routed_from[each] or structure.steps[each].disabled for each in above)
        leading = {router for router in own.routers if not structure.precedes(step_id, router)}
        return is_routed or bool(leading and leading.isdisjoint(theirs.routers))


def _with_all_outcomes(step: Step) -> Step:
    """`Flow` sees no choice in a step that is off, which may be on again, nor in rules of which none may hold."""
    if step.rules and all(rule.when is not None for rule in step.rules):
        step = replace(step, rules=(*step.rules, Rule((END,))))
    return replace(step, disabled=False, on_error=step.on_error or (END,)) if step.disabled else step


def _entry(structure: Structure, step: Step) -> StepEntry:
    routers, joins_any = frozenset(structure.routed_from[step.id]), structure.joins_any(step)
    if routers:
        gates = frozenset(each for each in step.depends_on if each in structure.steps and not joins_any)
        return StepEntry(routers, gates - routers, frozenset(), False)
    return StepEntry(
        routers, frozenset(structure.needs[step.id]), frozenset(structure.needed_variables(step.id)), joins_any
    )
