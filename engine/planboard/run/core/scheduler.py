"""Decides which steps run. It is told what ended and answers what follows, and does nothing itself."""

from collections import Counter, deque
from dataclasses import dataclass
from typing import Literal

from ...plan import limits
from ...plan.model import END, UNCONNECTED, Step
from ...plan.sentences import listed
from ...plan.structure import Loop, Node, Structure
from ..model.paths import Key

_NAMED_IN_A_SENTENCE = 5
_ERROR_RULE = -1
"""Stands for the rule of an `on_error` that leads back."""


@dataclass(frozen=True)
class Outcome:
    status: Literal["done", "failed", "skipped", "blocked"]
    rule: int | None = None


@dataclass(frozen=True)
class Decision:
    step: str
    lap: int
    verdict: Literal["run", "skipped", "blocked"]
    why: str
    causes: tuple[Key, ...] = ()
    repeats: Loop | None = None
    """Set when the step is the head of a lap after the first."""

    @property
    def key(self) -> Key:
        return self.step, self.lap


class Scheduler:
    """Schedules a plan that has passed the check. Each method costs as much as the edges that it touches."""

    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._order = structure.order
        self._unended = dict(self._order.in_degree)
        """For each node, how many of those before it have not ended in this lap."""
        self._due: deque[Node] = deque(node for node, count in self._unended.items() if count == 0)
        self._repeated: dict[Loop, Counter[tuple[str, int]]] = {loop: Counter() for loop in structure.loops}
        self._returning: dict[str, tuple[Loop, list[Key], str]] = {}
        self._first_laps: dict[Loop, int] = {}
        self.led_back: dict[str, list[Key]] = {}
        """For a loop's head, the steps that led back to it for its present lap."""
        self._saved: set[str | None] = set()
        """The names under which some step has saved a value, in any lap."""
        self.outcomes: dict[str, Outcome] = {}
        """How each step ended in its present lap."""
        self.laps: Counter[str] = Counter()
        """How often each step has been decided."""

    def next(self) -> Decision | None:
        """The next step that can be decided. One that does not run has thereby ended."""
        while self._due:
            node = self._due.popleft()
            if isinstance(node, Loop):
                self._end_lap(node)
                continue
            self.laps[node] += 1
            decision = self._decide(self._structure.steps[node])
            if decision.verdict != "run":
                self.finish(node, Outcome(decision.verdict))
            return decision
        return None

    def finish(self, step_id: str, outcome: Outcome) -> None:
        if outcome.status == "failed" and self._may_lead_back(self._structure.steps[step_id]):
            outcome = Outcome("failed", _ERROR_RULE)
        self.outcomes[step_id] = outcome
        if outcome.status == "done":
            self._saved.add(self._structure.steps[step_id].save_as)
        self._release(step_id)

    def key(self, step_id: str) -> Key:
        return step_id, self.laps[step_id]

    def is_done(self, step_id: str) -> bool:
        return step_id in self.outcomes and self.outcomes[step_id].status == "done"

    def taken(self, step_id: str) -> tuple[str, ...]:
        """The targets of the route that an ended step took."""
        step, outcome = self._structure.steps[step_id], self.outcomes[step_id]
        if outcome.status == "failed":
            return step.error_repeat.to if step.error_repeat and outcome.rule == _ERROR_RULE else step.on_error
        return () if outcome.rule is None else step.rules[outcome.rule].to

    def spent_rules(self, step_id: str) -> frozenset[int]:
        """The step's `repeat` rules that are now passed over."""
        counts = [self._repeated[loop] for loop in self._structure.loops_around[step_id]]
        return frozenset(
            index
            for index, rule in enumerate(self._structure.steps[step_id].rules)
            if rule.repeat and any(count[step_id, index] >= rule.repeat for count in counts)
        )

    def has_repeated(self, loop: Loop) -> bool:
        return bool(self._repeated[loop])

    def first_lap(self, loop: Loop) -> int:
        """The lap of its head at which the loop last started anew."""
        return self._first_laps.get(loop, 1)

    def failures(self) -> list[str]:
        """The steps that failed with no `on_error`."""
        return [
            step_id
            for step_id, outcome in self.outcomes.items()
            if outcome.status == "failed" and self._blocks(step_id)
        ]

    def ending(self) -> str | None:
        """The step whose output is the result of a plan that names none."""
        graph = self._structure.graph
        above_done: set[str] = set()
        unvisited = [step_id for step_id in graph if self.is_done(step_id)]
        while unvisited:
            fresh = set(graph.predecessors(unvisited.pop())) - above_done
            above_done |= fresh
            unvisited += fresh
        for step in reversed(self._structure.plan.steps):
            last = self.is_done(step.id) and step.id not in above_done
            if last and (self._structure.is_last(step.id) or END in self.taken(step.id)):
                return step.id
        return None

    def _release(self, node: Node) -> None:
        for later in self._order.successors(node):
            self._unended[later] -= 1
            if self._unended[later] == 0:
                self._due.append(later)

    def _may_lead_back(self, step: Step) -> bool:
        if step.error_repeat is None or self.laps[step.id] >= limits.LAPS:
            return False
        taken = sum(self._repeated[loop][step.id, _ERROR_RULE] for loop in self._structure.loops_around[step.id])
        return taken < (step.error_repeat.repeat or 0)

    def _blocks(self, step_id: str) -> bool:
        status = self.outcomes[step_id].status
        return status == "blocked" or (status == "failed" and not self.taken(step_id))

    def _end_lap(self, loop: Loop) -> None:
        returning = [
            (tail, index)
            for tail in loop.tails
            if (index := self.outcomes[tail].rule) is not None and self.taken(tail) == (loop.head,)
        ]
        if not returning or any(map(self._blocks, loop.body)):
            self._release(loop)
            return
        self._repeated[loop].update(returning)
        tails = sorted((tail for tail, _ in returning), key=lambda tail: self._structure.steps[tail].position)
        failed = "failed, and " if all(index == _ERROR_RULE for _, index in returning) else ""
        why = f"{listed(tails)} {failed}led back here for another lap."
        self._returning[loop.head] = loop, list(map(self.key, tails)), why
        inner = [each for each in self._structure.loops if each.body < loop.body]
        for each in inner:
            self._repeated[each].clear()
            self._first_laps[each] = self.laps[each.head] + 1
        for step_id in loop.body:
            del self.outcomes[step_id]
        # Whatever the body needs from outside has ended, or this lap could not have.
        again: set[Node] = {*loop.body, *inner, loop}
        for node in again:
            self._unended[node] = sum(earlier in again for earlier in self._order.predecessors(node))
        self._due.append(loop.head)

    def _decide(self, step: Step) -> Decision:
        verdict, why, causes = self._weigh(step)
        loop, tails, why_again = self._returning.pop(step.id, (None, [], ""))
        if loop or step.id in self.led_back:
            self.led_back[step.id] = tails
        if loop and verdict == "run":
            return Decision(*self.key(step.id), verdict, why_again, tuple(tails), loop)
        return Decision(*self.key(step.id), verdict, why, tuple(map(self.key, causes)), loop)

    def _weigh(self, step: Step) -> tuple[Literal["run", "skipped", "blocked"], str, list[str]]:
        structure = self._structure
        if blockers := [source for source in structure.graph.predecessors(step.id) if self._blocks(source)]:
            return "blocked", f"It comes after {self._with_status(blockers)}.", blockers
        if step.disabled:
            return (
                "skipped",
                f"It is switched off{' until it is connected again' * (step.disabled == UNCONNECTED)}.",
                [],
            )
        any_will_do = structure.joins_any(step)
        if routers := structure.routed_from[step.id]:
            leading = [router for router in routers if step.id in self.taken(router)]
            if not leading:
                went = "; ".join(self._went(router) for router in routers[:_NAMED_IN_A_SENTENCE])
                return "skipped", f"No route here was taken: {went}.", routers
            lacking = [need for need in step.depends_on if need not in routers and not self.is_done(need)]
            if lacking and not any_will_do:
                return "skipped", f"It depends on {self._with_status(lacking)}.", lacking
            if all(self.outcomes[router].status == "failed" for router in leading):
                return "run", f"{listed(leading)} failed, and on_error leads here.", leading
            return "run", f"{listed(leading)} routed here.", leading
        return self._weigh_needs(step)

    def _weigh_needs(self, step: Step) -> tuple[Literal["run", "skipped"], str, list[str]]:
        structure = self._structure
        needs, variables = structure.needs[step.id], structure.needed_variables(step.id)
        waits = structure.waits.get(step.id, [])
        starts = structure.needed_starts(step.id)
        lacking = [need for need in needs if not self.is_done(need)]
        lacking += [each for each in starts if self.outcomes[each].status == "skipped"]
        unset = [name for name in variables if name not in self._saved]
        missing = len(lacking) + len(unset)
        if missing and not (structure.joins_any(step) and missing < len(needs) + len(variables) + len(starts)):
            if lacking:
                return "skipped", f"It needs {self._with_status(lacking)}.", lacking
            writers = [wait.writer for wait in waits if wait.name == unset[0]]
            return "skipped", f"It needs #{unset[0]}, which {self._with_status(writers)} did not save.", writers
        writers = [wait.writer for wait in waits]
        collected = list(structure.collects[step.id])
        if done := list(filter(self.is_done, dict.fromkeys([*needs, *writers, *collected]))):
            return "run", f"{listed(done)} {'is' if len(done) == 1 else 'are'} done.", done
        if waits:
            return "run", f"It waited for {self._with_status(writers)}, and #{waits[0].name} is unchanged.", writers
        if collected:
            return "run", f"It waited for {self._with_status(collected)}, to read all the laps.", collected
        return "run", "It needs no other step.", []

    def _with_status(self, step_ids: list[str]) -> str:
        return listed([f"{step_id} ({self._status(step_id)})" for step_id in step_ids])

    def _status(self, step_id: str) -> str:
        return "switched off" if self._structure.steps[step_id].disabled else self.outcomes[step_id].status

    def _went(self, router: str) -> str:
        status, taken = self._status(router), list(self.taken(router))
        if status == "done":
            return f"{router} went to {listed(taken)}" if taken else f"{router} did not fail"
        return f"{router} failed" if status == "failed" else f"{router} was {status}"
