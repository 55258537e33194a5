"""Two runs side by side."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from ...plan.values import Json, identical, quote
from ..model.paths import Key
from ..model.records import Run, StepRecord

Aspect: TypeAlias = Literal["status", "args", "output", "route"]


@dataclass(frozen=True)
class Pair:
    """One step and lap in both runs. A side is None where that run has no such step or lap."""

    step: str
    lap: int
    left: StepRecord | None
    right: StepRecord | None
    differs: tuple[Aspect, ...]

    @property
    def sentence(self) -> str:
        name = self.step if self.lap == 1 else f"{self.step} (lap {self.lap})"
        if self.left is None or self.right is None:
            return f"{name} is only in the {'second' if self.left is None else 'first'} run."
        if "status" in self.differs:
            return f"{name} was {self.left['status']}, then {self.right['status']}."
        if "route" in self.differs:
            return f"{name} went to {_targets(self.left)}, then to {_targets(self.right)}."
        if "output" in self.differs:
            left, right = (quote(side["error"] or side["output"]) for side in (self.left, self.right))
            return f"{name} gave {left}, then {right}."
        return f"{name} was called with {quote(self.left['args'])}, then with {quote(self.right['args'])}."


@dataclass(frozen=True)
class Comparison:
    left: Run
    right: Run
    pairs: list[Pair]
    """A step comes after those that it waited for."""
    inputs: dict[str, tuple[Json, Json]]
    """The inputs that differ."""

    @property
    def first_difference(self) -> Pair | None:
        return next((pair for pair in self.pairs if pair.differs), None)

    @property
    def first_parting(self) -> Pair | None:
        """The first step at which the two runs take different paths."""
        return next((pair for pair in self.pairs if {"status", "route"} & {*pair.differs}), None)

    @property
    def same_result(self) -> bool:
        return self.left.status == self.right.status and identical(self.left.result, self.right.result)

    def as_json(self) -> dict[str, Json]:
        first = self.first_difference
        return {
            "runs": [
                {"run": run.id, "status": run.status, "result": run.result, "seconds": run.seconds, "usage": run.usage}
                for run in (self.left, self.right)
            ],
            "same_result": self.same_result,
            "inputs": self.inputs,
            "first_difference": first and {"step": first.step, "lap": first.lap, "message": first.sentence},
            "steps": [
                {
                    "id": pair.step,
                    "lap": pair.lap,
                    "differs": pair.differs,
                    "runs": [_brief(pair.left), _brief(pair.right)],
                }
                for pair in self.pairs
            ],
        }


def compare(left: Run, right: Run) -> Comparison:
    lefts, rights = ({(each["id"], each["lap"]): each for each in run.steps} for run in (left, right))
    pairs = [
        Pair(*key, lefts.get(key), rights.get(key), _differences(lefts.get(key), rights.get(key)))
        for key in _merged(lefts, rights)
    ]
    before, after = left.setup["inputs"], right.setup["inputs"]
    both = {name: (before.get(name), after.get(name)) for name in before | after}
    return Comparison(left, right, pairs, {name: pair for name, pair in both.items() if not identical(*pair)})


def _merged(left: dict[Key, StepRecord], right: dict[Key, StepRecord]) -> list[Key]:
    """The left run's order, with each step that only the right one has after the step that it follows there."""
    extras: dict[Key | None, list[Key]] = {}
    shared = None
    for key in right:
        if key in left:
            shared = key
        else:
            extras.setdefault(shared, []).append(key)
    return [*extras.get(None, []), *(each for key in left for each in (key, *extras.get(key, [])))]


def _differences(left: StepRecord | None, right: StepRecord | None) -> tuple[Aspect, ...]:
    if left is None or right is None:
        return ("status",)
    aspects: dict[Aspect, bool] = {
        "status": left["status"] == right["status"],
        "args": identical(left["args"], right["args"]),
        "output": identical([left["output"], left["error"]], [right["output"], right["error"]]),
        "route": set(left["to"]) == set(right["to"]),
    }
    return tuple(aspect for aspect, alike in aspects.items() if not alike)


def _targets(record: StepRecord) -> str:
    return " and ".join(record["to"]) or "no step"


def _brief(record: StepRecord | None) -> dict[str, Json] | None:
    kept = ("status", "args", "output", "error", "to", "started", "ended", "usage", "marks")
    return record and {name: value for name, value in record.items() if name in kept}
