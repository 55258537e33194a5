"""How many cases took each route."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from ..plan.edits import label_of
from ..plan.groups import every_step
from ..plan.model import END, Plan
from .model import step_title
from .outcome import CaseOutcome

Port: TypeAlias = int | str
"""A rule by its index, "error" for `on_error`, or the unknown route to a node of a graph."""


@dataclass(frozen=True)
class Route:
    step: str
    rule: Port
    label: str
    to: tuple[str, ...]
    cases: int
    sentence: str


@dataclass(frozen=True)
class Coverage:
    routes: list[Route]
    """Each rule of a step that has more than one, and each `on_error`."""

    @property
    def missed(self) -> list[Route]:
        return [route for route in self.routes if not route.cases]

    @property
    def total(self) -> int:
        return len(self.routes)

    @property
    def taken(self) -> int:
        return self.total - len(self.missed)

    @property
    def percent(self) -> float:
        return 100 * self.taken / self.total if self.total else 100.0

    @property
    def counts(self) -> dict[str, dict[str, int]]:
        """By step and port, as the canvas takes them."""
        counts: dict[str, dict[str, int]] = {}
        for route in self.routes:
            counts.setdefault(route.step, {})[str(route.rule)] = route.cases
        return counts


def ports_taken(outcome: CaseOutcome) -> set[tuple[str, Port | None]]:
    """A case counts once for a route, in however many laps it took it."""
    return {(visit.step, "error" if visit.failed else visit.rule) for visit in outcome.trail} | {
        (way.step, way.port) for way in outcome.ways if way.is_taken
    }


def cover(plan: Plan, outcomes: Sequence[CaseOutcome]) -> Coverage:
    taken = Counter(port for outcome in outcomes for port in ports_taken(outcome))
    routes = []
    off = tuple(f"{name}/" for name, step in every_step(plan) if step.disabled)
    for name, step in (each for each in every_step(plan) if not f"{each[0]}/".startswith(off)):
        ways: dict[Port, tuple[str, tuple[str, ...]]] = {}
        for index, rule in enumerate(step.rules if len(step.rules) > 1 else ()):
            ways[index] = ("repeat" if rule.repeat and rule.when is None else label_of(rule.when)), rule.to
        if step.handles_failure:
            ways["error"] = "on error", step.error_targets
        for port, (label, to) in ways.items():
            targets = (each if each == END else step_title(plan, name.removesuffix(step.id) + each) for each in to)
            sentence = f"{step_title(plan, name)} → {' and '.join(targets)}"
            routes.append(Route(name, port, label, to, taken[name, port], sentence))
    for way in {(way.step, way.port): way for outcome in outcomes for way in outcome.ways}.values():
        sentence = f"{way.step} → {' and '.join(way.to)}" if way.to else f"→ {way.step}"
        routes.append(Route(way.step, way.port, way.label, tuple(way.to), taken[way.step, way.port], sentence))
    return Coverage(routes)
