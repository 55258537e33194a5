"""What changed from one batch to another."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..plan.model import END, Plan
from ..plan.values import quote
from ..run.host.runner import Runner
from ..run.inspect.compare import compare
from ..store.journal import UnknownRun
from ..tools.context import Usage, total_usage
from .batch import Batch
from .model import step_title
from .outcome import CaseOutcome, Visit

_IDENTITIES: tuple[Callable[[CaseOutcome], Hashable], ...] = (
    lambda outcome: (outcome.name, outcome.inputs_digest),
    lambda outcome: outcome.inputs_digest,
    lambda outcome: outcome.name,
)


@dataclass(frozen=True)
class Change:
    before: CaseOutcome
    after: CaseOutcome
    parting: str | None
    """A sentence on where the two routes first part, if they do."""

    @property
    def result_changed(self) -> bool:
        return self.before.result_digest != self.after.result_digest

    @property
    def inputs_changed(self) -> bool:
        return self.before.inputs_digest != self.after.inputs_digest

    @property
    def turned(self) -> Literal["passed", "failed", "stopped"] | None:
        """Its status, if that is new."""
        return self.after.status if self.after.status != self.before.status else None

    @property
    def differs(self) -> bool:
        return bool(self.parting or self.result_changed or self.turned)


class Spent(NamedTuple):
    seconds: float
    usage: Usage | None


@dataclass(frozen=True)
class Changes:
    against: Batch
    pairs: list[Change]
    """The cases that ran to their end in both."""
    added: list[CaseOutcome]
    """Those that did so only in the later batch."""
    dropped: list[CaseOutcome]

    @property
    def rerouted(self) -> list[Change]:
        return [pair for pair in self.pairs if pair.parting]

    @property
    def other_result(self) -> list[Change]:
        """Those with a new result by the same route."""
        return [pair for pair in self.pairs if pair.result_changed and not pair.parting]

    @property
    def changed(self) -> list[Change]:
        return [pair for pair in self.pairs if pair.differs]

    @property
    def partings(self) -> dict[str, list[Change]]:
        """The rerouted cases by where and how they first part, the largest group first."""
        groups: dict[str, list[Change]] = {}
        for pair in self.pairs:
            if pair.parting:
                groups.setdefault(pair.parting, []).append(pair)
        return dict(sorted(groups.items(), key=lambda group: -len(group[1])))

    @property
    def spent(self) -> tuple[Spent, Spent]:
        """Before and after, summed over the cases that both batches ran."""
        return _spent([pair.before for pair in self.pairs]), _spent([pair.after for pair in self.pairs])

    @property
    def headline(self) -> str:
        if not self.pairs:
            return "The two batches have no case in common."
        routes, results = len(self.rerouted), len(self.other_result)
        said = [f"{count_cases(routes)} changed route."] * bool(routes)
        said += [f"{count_cases(results)} gave another result by the same route."] * bool(results)
        return " ".join(said) or "No case changed route or result."


def count_cases(number: int) -> str:
    return f"{number:,} case{'' if number == 1 else 's'}"


def compare_batches(before: Batch, after: Batch) -> Changes:
    """A case is followed by its name and inputs, or else by whichever of the two it kept."""
    old, new = ({each.index: each for each in batch.outcomes if each.status != "stopped"} for batch in (before, after))
    pairs = []
    for identity in _IDENTITIES:
        waiting: dict[Hashable, list[CaseOutcome]] = {}
        for outcome in reversed(old.values()):
            waiting.setdefault(identity(outcome), []).append(outcome)
        for outcome in list(new.values()):
            if candidates := waiting.get(identity(outcome)):
                earlier = old.pop(candidates.pop().index)
                pairs.append(Change(earlier, new.pop(outcome.index), _parting(earlier, outcome, before, after)))
    return Changes(before, sorted(pairs, key=lambda pair: pair.after.index), list(new.values()), list(old.values()))


def first_difference(runner: Runner, change: Change) -> str:
    """Where the two runs first differ, in route or else in evidence."""
    if change.parting:
        return change.parting
    try:
        if change.before.run and change.after.run:
            pairs = compare(runner.load(change.before.run), runner.load(change.after.run)).pairs
            both = (pair for pair in pairs if pair.left and pair.right and not pair.is_explained)
            if first := next((pair for pair in both if "output" in pair.differs), None):
                return first.sentence
    except UnknownRun:
        pass
    if not change.result_changed:
        return f"Its run is the same, but the case has now {change.after.status}."
    before, after = (
        quote(each.error or each.result or " ".join(each.reasons)) for each in (change.before, change.after)
    )
    return f"It gave {before}, then {after}."


def _spent(outcomes: list[CaseOutcome]) -> Spent:
    usages = [outcome.usage for outcome in outcomes if outcome.usage]
    return Spent(sum(outcome.seconds or 0 for outcome in outcomes), total_usage(usages))


def _parting(before: CaseOutcome, after: CaseOutcome, old: Batch, new: Batch) -> str | None:
    """Steps that ran at once may have ended in another order, which is no change. Nor is a rule's new number."""
    if not (before.trail and after.trail):
        return None
    then, now = (
        {(visit.step, visit.lap, place): visit for visit in outcome.trail for place in visit.places}
        for outcome in (before, after)
    )
    for key, visit in now.items():
        earlier = then.get(key)
        if earlier and (earlier.failed, {*earlier.to} - {END}) != (visit.failed, {*visit.to} - {END}):
            was, has = _way(earlier, old.plan, past=True), _way(visit, new.plan, past=False)
            return f"{_title(*key, new.plan)} {was}, and now {has}."
    for key in (key for key in now if key not in then):
        return f"{_title(*key, new.plan)} did not run, and now does."
    for key in (key for key in then if key not in now):
        return f"{_title(*key, old.plan)} ran, and now does not."
    return None


def _title(step: str, lap: int, place: str, plan: Plan) -> str:
    where = " of ".join(filter(None, (f"lap {lap}" if lap > 1 else "", place)))
    return step_title(plan, step) + (f" in {where}" if where else "")


def _way(visit: Visit, plan: Plan, *, past: bool) -> str:
    targets = " and ".join(step_title(plan, target) for target in visit.to if target != END)
    failed, led, ended, done = (
        ("failed", "led to", "ended the path", "succeeded")
        if past
        else ("fails", "leads to", "ends the path", "succeeds")
    )
    if visit.failed:
        return f"{failed} over to {targets}" if targets else failed
    return f"{led} {targets}" if targets else ended if visit.to else done
