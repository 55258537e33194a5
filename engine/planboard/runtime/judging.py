"""What a step's conditions make of its output: the accept check, the route, and breakpoints."""

from dataclasses import dataclass, field

from ..plan import conditions
from ..plan.errors import StepError
from ..plan.model import Step
from ..plan.near_miss import near_miss
from ..plan.parts import MissingPart
from ..plan.references import unsourced
from ..plan.values import Json, quote
from ..tools.context import Exchange
from .failures import no_route
from .oracle import StepOracle
from .verdicts import Verdict, untried, worded

_QUOTED = 200


@dataclass
class Judged:
    rules: list[Verdict] = field(default_factory=list)
    rule: int | None = None
    miss: str | None = None
    """Why the accept check turned the output down."""
    error: str | None = None
    """Why no route could be chosen."""
    exchanges: list[Exchange] = field(default_factory=list)


@dataclass(frozen=True)
class Hit:
    """A breakpoint stops the step."""

    untested: str | None = None
    """Why its condition could not be tested."""


class Judge(StepOracle):
    """Tests a step's accept check, route and breakpoints, and records each rule's verdict."""

    async def stops_at(self, watched: list[Json], value: Json) -> Hit | None:
        """Whether a breakpoint with one of these conditions is hit. One that cannot be tested is, as in a debugger."""
        try:
            is_hit = None in watched or any([await self.holds(condition, value) for condition in watched])
        except StepError as error:
            return Hit(untested=str(error))
        return Hit() if is_hit else None

    async def judge(
        self, step: Step, output: Json, spent: frozenset[int], *, given: bool, forced: int | None
    ) -> Judged:
        judged = Judged(miss=await self.miss(step, output, given=given), exchanges=self.context.exchanges)
        output = self.output_of(step, output)
        if judged.miss:
            return judged
        judged.rules = untried(step.rules, spent)
        try:
            judged.rule = await self._choose(step, output, judged.rules)
        except StepError as error:
            judged.error = str(error)
        if forced is not None:
            judged.rule, judged.error = forced, None
        return judged

    async def _choose(self, step: Step, output: Json, verdicts: list[Verdict]) -> int | None:
        rivals = conditions.rivals(step.rules)
        for index, (rule, verdict) in enumerate(zip(step.rules, verdicts, strict=True)):
            if not verdict.get("spent"):
                verdict["held"] = rule.when is None or await self.holds(rule.when, output, rivals.get(index, ()))
                verdicts[index] = self._explained(verdict, output)
                if verdict["held"]:
                    if rule.when is not None and "equals" in conditions.expand(rule.when):
                        for each in verdicts:  # where a rule names this very value, the difference is meant
                            each.pop("miss", None)
                    return index
        if verdicts:
            raise no_route(unsourced(output), has_spent_rule=any(each.get("spent") for each in verdicts))
        return None

    def _explained(self, verdict: Verdict, output: Json) -> Verdict:
        when = verdict["when"]
        if when is None:
            return verdict
        if any(self._names.references(conditions.fillable(when))):
            verdict["filled"] = conditions.filled(when, self.fill)
        value = unsourced(conditions.subject_of(when, output, self))
        is_missing = isinstance(value, MissingPart)
        if "of" in conditions.expand(when):
            verdict["tested"] = "missing" if is_missing else quote(value, _QUOTED)
        if not (verdict["held"] or is_missing) and (miss := near_miss(when, verdict.get("filled", when), value)):
            verdict["miss"] = miss
        return worded(verdict)


def needs_the_outside(accept: Json, tested: list[Json]) -> bool:
    """Whether testing these conditions may call a tool or a model. Bare text in `accept` names one of the two."""
    keys = {key for each in tested for key, _ in conditions.leaves(each)}
    return isinstance(accept, str) or not keys.isdisjoint(("tool", "judge"))
