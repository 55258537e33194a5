"""How many cases took each route."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ..plan.edits import label_of
from ..plan.groups import every_step
from ..plan.model import END, Plan
from .model import step_title
from .outcome import CaseOutcome

Port: TypeAlias = int | Literal["error"]
"""A rule by its index, or `on_error`."""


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
    return {(visit.step, "error" if visit.failed else visit.rule) for visit in outcome.trail}


def cover(plan: Plan, outcomes: Iterable[CaseOutcome]) -> Coverage:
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
    return Coverage(routes)
