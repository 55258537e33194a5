"""Which calls and conditions are brief and wait for nothing, so that a run's own thread can work them out."""

import re

from ..plan.conditions import leaves
from ..plan.signature import ToolSpec
from ..plan.values import Json, as_text

_ARITHMETIC = re.compile(r"(?:[\d\s.,+\-/()%]|\*(?!\*)){1,200}")
"""With no power, function or unknown, fractions do it and SymPy is not asked."""
_SLOW_TESTS = frozenset({"python", "matches", "schema", "tool", "judge"})


def is_instant_call(spec: ToolSpec, args: dict[str, Json]) -> bool:
    if spec.is_built_in("calculator"):
        return _ARITHMETIC.fullmatch(as_text(args.get("expression"))) is not None
    return spec.is_built_in("text")


def is_instant_test(accept: Json, conditions: list[Json]) -> bool:
    """Bare text in `accept` names a tool or is a sentence for a model."""
    return not isinstance(accept, str) and _SLOW_TESTS.isdisjoint(key for each in conditions for key, _ in leaves(each))
