"""Two runs side by side."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ...plan.values import Json, as_text, identical
from ..model.paths import Key, reaches_under
from ..model.records import Frame, Run, StepRecord, item_number
from .table import proposed_args, shown_args
from .wording import Excerpt, changed_words, text_of

Aspect: TypeAlias = Literal["status", "args", "prompt", "output", "route"]

_QUOTED = 60


@dataclass(frozen=True)
class Pair:
    """One step and lap in both runs. A side is None where that run has no such step or lap."""

    step: str
    """Its id, or a child's path."""
    lap: int
    left: StepRecord | None
    right: StepRecord | None
    differs: tuple[Aspect, ...]
    is_explained: bool = False
    """Whether it is a parent that was called alike, and whose children show where the runs differ."""

    @property
    def sentence(self) -> str:
        name = self.step if self.lap == 1 else f"{self.step} (lap {self.lap})"
        if self.left is None or self.right is None:
            return f"{name} is only in the {'second' if self.left is None else 'first'} run."
        if "status" in self.differs:
            return f"{name} was {self.left['status']}, then {self.right['status']}."
        if "route" in self.differs:
            return f"{name} went to {_targets(self.left)}, then to {_targets(self.right)}."
        was_corrected = "args" in self.differs and any(map(proposed_args, (self.left, self.right)))
        if "output" in self.differs and not was_corrected:
            left, right = quoted_apart(_outcome(self.left), _outcome(self.right))
            return f"{name} gave {left}, then {right}."
        if "args" not in self.differs:
            left, right = quoted_apart(*_prompts(self.left, self.right))
            return f"{name} sent the model {left}, then {right}."
        left, right = quoted_apart(self.left["args"], self.right["args"])
        return f"{name} was called with {left}{_correction(self.left)}, then with {right}{_correction(self.right)}."

    def changes(self, width: int) -> dict[Aspect, tuple[Excerpt, Excerpt]]:
        """The changed words of its arguments, its prompt, and its output or error, if both runs came to the step."""
        left, right = self.left, self.right
        if left is None or right is None or not (left["started"] and right["started"]):
            return {}
        texts: dict[Aspect, tuple[str, str]] = {
            "args": texts_apart(shown_args(left["args"]), shown_args(right["args"])),
            "prompt": _prompts(left, right),
            "output": texts_apart(_outcome(left), _outcome(right)),
        }
        if texts["prompt"] == tuple(f"user: {each}" for each in texts["args"]):
            del texts["prompt"]  # the argument is the whole prompt
        return {aspect: changed_words(*pair, width) for aspect, pair in texts.items() if aspect in self.differs}


@dataclass(frozen=True)
class Comparison:
    left: Run
    right: Run
    pairs: list[Pair]
    """A step comes after those that it waited for, and a parent before its children."""
    inputs: dict[str, tuple[Json, Json]]
    """The inputs that differ."""

    @property
    def first_difference(self) -> Pair | None:
        return next((pair for pair in self.pairs if pair.differs and not pair.is_explained), None)

    @property
    def first_parting(self) -> Pair | None:
        """The first step at which the two runs take different paths."""
        partings = (pair for pair in self.pairs if {"status", "route"} & {*pair.differs})
        first = next(partings, None)
        for pair in partings:
            if not (first and reaches_under(pair.step, (first.step, first.lap))):
                break
            first = pair
        return first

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
    pairs = list(_pairs((left, right), (left.root, right.root)))
    before, after = left.setup["inputs"], right.setup["inputs"]
    both = {name: (before.get(name), after.get(name)) for name in before | after}
    return Comparison(left, right, pairs, {name: pair for name, pair in both.items() if not identical(*pair)})


def texts_apart(left: Json, right: Json) -> tuple[str, str]:
    """Text is put in quotes where the other value is none, so that "5" and 5 do not read alike."""
    if isinstance(left, str) == isinstance(right, str):
        return as_text(left), as_text(right)
    return as_text([left])[1:-1], as_text([right])[1:-1]


def quoted_apart(left: Json, right: Json, width: int = _QUOTED) -> tuple[str, str]:
    """Both values for a sentence, cut to where they differ."""
    excerpts = changed_words(as_text(left), as_text(right), width)
    first, second = (
        as_text([text_of(excerpt)])[1:-1] if isinstance(value, str) else text_of(excerpt)
        for value, excerpt in zip((left, right), excerpts, strict=True)
    )
    return first, second


def _pairs(runs: tuple[Run, Run], frames: tuple[Frame | None, Frame | None]) -> Iterator[Pair]:
    lefts, rights = ({frame.key(each): each for each in frame.steps} if frame else {} for frame in frames)
    for key in _merged(lefts, rights):
        records = lefts.get(key), rights.get(key)
        before, after = (
            {child.item: child for child in run.children(frame, record)} if frame and record else {}
            for run, frame, record in zip(runs, frames, records, strict=True)
        )
        items = sorted(before | after, key=item_number)
        children = [pair for item in items for pair in _pairs(runs, (before.get(item), after.get(item)))]
        differs = _differences(*records)
        # A parent that was pinned, skipped or given other arguments is itself the difference.
        is_explained = bool(before and after) and "args" not in differs and any(each.differs for each in children)
        yield Pair(*key, *records, differs, is_explained)
        yield from children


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
        "prompt": identical(*_prompts(left, right)),
        "output": identical([left["output"], left["error"]], [right["output"], right["error"]]),
        "route": set(left["to"]) == set(right["to"]),
    }
    return tuple(aspect for aspect, alike in aspects.items() if not alike)


def _prompts(left: StepRecord, right: StepRecord) -> tuple[str, str]:
    """What each sent a model, in the calls in which both asked one."""
    before, after = _sent(left), _sent(right)
    items = sorted(before.keys() & after.keys(), key=item_number)
    return "\n".join(before[item] for item in items), "\n".join(after[item] for item in items)


def _sent(record: StepRecord) -> dict[str, str]:
    """By item, the first request of its last attempt."""
    return {
        item: "\n".join(f"{each['role']}: {as_text(each.get('content') or '')}" for each in exchange["messages"])
        for item, call in record["calls"].items()
        for attempt in call.get("attempts", [])[-1:]
        for exchange in attempt.get("exchanges", [])[:1]
    }


def _outcome(record: StepRecord) -> Json:
    return record["error"] or record["output"]


def _correction(record: StepRecord) -> str:
    proposed = proposed_args(record)
    return f" (corrected from {quoted_apart(proposed, record['args'])[0]})" if proposed else ""


def _targets(record: StepRecord) -> str:
    return " and ".join(record["to"]) or "no step"


def _brief(record: StepRecord | None) -> dict[str, Json] | None:
    kept = ("status", "args", "output", "error", "to", "started", "ended", "usage", "marks")
    return record and {name: value for name, value in record.items() if name in kept} | {
        "proposed": proposed_args(record)
    }
