"""What a step's conditions make of its output: the accept check, the route, and breakpoints."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ..plan import conditions
from ..plan.errors import StepError
from ..plan.model import DEFAULT_TIMEOUT, Step
from ..plan.near_miss import near_miss
from ..plan.parts import MissingPart
from ..plan.references import Names, unsourced
from ..plan.signature import Catalog
from ..plan.values import Json, quote
from ..tools.context import CallContext, Exchange
from ..tools.threads import on_thread
from ..tools.timeouts import time_limit
from ..tools.toolbox import Toolbox
from .bindings import Bindings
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


class Judge:
    """Tests conditions with the names of one step."""

    def __init__(
        self, toolbox: Toolbox, catalog: Catalog, names: Names, bindings: Bindings, timeout: float | None = None
    ) -> None:
        self._toolbox = toolbox
        self._catalog = catalog
        self._names = names
        self._bindings = bindings
        self._timeout = timeout
        self.context = CallContext()

    def output_of(self, step: Step, output: Json) -> Json:
        """The output as the step's own conditions test it. From now on the step's names stand for it."""
        tested = self._catalog.sourced(step.tool, output)
        self._bindings = self._bindings.plus(dict.fromkeys(filter(None, (step.id, step.save_as)), tested))
        return tested

    async def holds(self, condition: Json, value: Json, rival_keys: Sequence[Json] = ()) -> bool:
        try:
            async with time_limit(self.context, self._timeout):
                return await conditions.holds(condition, value, self, rival_keys)
        except TimeoutError as error:
            raise StepError(f"A condition gave no answer within {self._timeout or DEFAULT_TIMEOUT:g} s.") from error

    async def stops_at(self, watched: list[Json], value: Json) -> bool:
        """Whether a breakpoint with one of these conditions is hit. One that cannot be tested is, as in a debugger."""
        try:
            return any([await self.holds(condition, value) for condition in watched])
        except StepError:
            return True

    async def judge(
        self, step: Step, output: Json, spent: frozenset[int], *, given: bool, forced: int | None
    ) -> Judged:
        """`given` says that a person supplied the output, so that no model is asked to accept it."""
        judged = Judged(exchanges=self.context.exchanges)
        output = self.output_of(step, output)
        judged.miss = await self._accept(step, output, given)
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

    async def _accept(self, step: Step, output: Json, given: bool) -> str | None:
        if step.accept is None:
            return None
        check = conditions.expand_accept(step.accept, self._catalog.__contains__)
        if given and any(key == "judge" for key, _ in conditions.leaves(check)):
            return None
        try:
            if await self.holds(check, output):
                return None
        except StepError as error:
            return f"The accept check could not pass. {error}"
        wanted = conditions.describe(conditions.filled(check, self.fill))
        return f"The accept check turned down {quote(unsourced(output))}. It asks for an output that {wanted}."

    async def _choose(self, step: Step, output: Json, verdicts: list[Verdict]) -> int | None:
        rivals, shown = conditions.rivals(step.rules), quote(unsourced(output))
        for index, (rule, verdict) in enumerate(zip(step.rules, verdicts, strict=True)):
            if not verdict.get("spent"):
                verdict["held"] = rule.when is None or await self.holds(rule.when, output, rivals.get(index, ()))
                verdicts[index] = self._explained(verdict, output)
                if verdict["held"]:
                    if rule.when is not None and "equals" in conditions.expand(rule.when):
                        for each in verdicts:  # where a rule names this very value, the difference is meant
                            each.pop("miss", None)
                    return index
        if any(verdict.get("spent") for verdict in verdicts):
            raise StepError(f"Its repeats are used up, and no other rule holds for {shown}.")
        if verdicts:
            raise StepError(f'No rule holds for {shown}. Add a rule for it, or a fallback ("*").')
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

    def fill(self, value: Json) -> Json:
        return self._names.fill(value, self._bindings.lookup)

    def read(self, reference: str) -> Json:
        return self._names.read(reference, self._bindings.lookup)

    async def aside(self, test: Callable[[], bool]) -> bool:
        """Every run's tools share the loop that this is on, so a test that may be slow gets a thread."""
        return await on_thread(test)

    async def python(self, code: str, value: Json) -> bool:
        return await self._toolbox.test_python(code, value)

    async def tool(self, name: str, value: Json) -> bool:
        spec = self._catalog.require(name)
        answer = await self._toolbox.call(spec.name, spec.name_arguments([value]), self.context)
        if isinstance(answer, str) and answer.strip().casefold() in ("true", "false"):
            return answer.strip().casefold() == "true"
        if isinstance(answer, bool | int | None):
            return bool(answer)
        raise StepError(f"{spec.name} is used as a condition, but gave {quote(answer)}, not true or false.")

    async def model(self, sentence: str, value: Json) -> bool:
        return await self._toolbox.judge(sentence, value, self.context)
