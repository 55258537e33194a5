"""What a further attempt at a step repeats."""

from collections.abc import Awaitable, Callable

from ..plan import conditions
from ..plan.signature import ToolSpec
from ..plan.values import Json

_LONGEST_PAUSE = 2.0


def pause_before(tries: int) -> float:
    """The seconds to wait before a call that has had that many attempts."""
    return min(0.05 * 2.0**tries, _LONGEST_PAUSE) if tries else 0


async def items_to_retry(
    spec: ToolSpec | None, outputs: list[Json], misses: Callable[[list[Json]], Awaitable[bool]]
) -> tuple[int, ...]:
    """After an accept check has turned down the list of a `for_each` step: the items that it turns down alone.

    If it turns down none alone, a model is asked for all again. Any other tool may have had its effect, and is not.
    """
    missed = tuple([index for index, output in enumerate(outputs) if await misses([output])])
    return missed or (tuple(range(len(outputs))) if spec and spec.reaches == "model" else ())


def needs_the_outside(accept: Json, tested: list[Json]) -> bool:
    """Whether testing these conditions may call a tool or a model. Bare text in `accept` names one of the two."""
    keys = {key for each in tested for key, _ in conditions.leaves(each)}
    return isinstance(accept, str) or not keys.isdisjoint(("tool", "judge"))
