"""Testing conditions with the names of one step, and what its accept check makes of its output."""

from collections.abc import Callable, Sequence
from typing import Protocol

from ..plan import conditions
from ..plan.errors import StepError
from ..plan.model import DEFAULT_TIMEOUT, Step
from ..plan.references import Names
from ..plan.signature import Catalog
from ..plan.values import Json, quote
from ..tools.context import CallContext
from ..tools.threads import on_thread
from ..tools.timeouts import time_limit
from .bindings import Bindings


class Tester(Protocol):
    """What conditions need of a toolkit."""

    def catalog(self) -> Catalog: ...
    async def call(self, name: str, args: dict[str, Json], context: CallContext) -> Json: ...
    async def test_python(self, code: str, value: Json) -> bool: ...
    async def judge(self, sentence: str, value: Json, context: CallContext) -> bool: ...


class StepOracle:
    def __init__(
        self, toolbox: Tester | None, catalog: Catalog, names: Names, bindings: Bindings, timeout: float | None = None
    ) -> None:
        self._given_toolbox = toolbox
        self._catalog = catalog
        self._names = names
        self._bindings = bindings
        self._timeout = timeout
        self.context = CallContext()

    def output_of(self, step: Step, output: Json) -> Json:
        """The output as the step's own conditions test it. From now on the step's names stand for it."""
        tested = self._catalog.sourced(step.source_tool, output)
        self._bindings = self._bindings.plus(dict.fromkeys(filter(None, (step.id, step.save_as)), tested))
        return tested

    async def holds(self, condition: Json, value: Json, rival_keys: Sequence[Json] = ()) -> bool:
        try:
            async with time_limit(self.context, self._timeout):
                return await conditions.holds(condition, value, self, rival_keys)
        except TimeoutError as error:
            raise StepError(f"A condition gave no answer within {self._timeout or DEFAULT_TIMEOUT:g} s.") from error

    async def miss(self, step: Step, output: Json, *, given: bool = False) -> str | None:
        """Why the accept check turns the output down. No model is asked about one that a person has `given`."""
        if step.accept is None:
            return None
        check = conditions.expand_accept(step.accept, self._catalog.__contains__)
        if given and any(key == "judge" for key, _ in conditions.leaves(check)):
            return None
        if step.spares_items and step.item_errors == "blank" and isinstance(output, list):
            output = [each for each in output if each is not None]
        try:
            if await self.holds(check, self.output_of(step, output)):
                return None
        except StepError as error:
            return f"The accept check could not pass. {error}"
        wanted = conditions.describe(conditions.filled(check, self.fill))
        return f"The accept check turned down {quote(output)}. It asks for an output that {wanted}."

    async def items_to_retry(self, step: Step, outputs: list[Json]) -> tuple[int, ...]:
        """After the accept check has turned down the list of a `for_each` step: the items that it turns down alone.

        If it turns down none alone, a model is asked for all again. Any other tool may have had its effect, and is not.
        """
        missed = tuple([index for index, output in enumerate(outputs) if await self.miss(step, [output])])
        spec = self._catalog.find(step.tool)
        return missed or (tuple(range(len(outputs))) if spec and spec.reaches == "model" else ())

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

    @property
    def _toolbox(self) -> Tester:
        if self._given_toolbox is None:
            raise StepError("The condition needs a toolkit, and none is given.")
        return self._given_toolbox
