from ...plan.values import Json
from ..maths.evaluate import calculate
from ..maths.evidence import bind_numbers
from ..traits import Traits


@Traits(aliases=("WolframAlpha", "math"), render={"expression": bind_numbers})
def calculator(expression: str) -> Json:
    """Work out arithmetic exactly, or solve equations.

    Args:
        expression: Such as (2 * 37 - 10) / 4, or Solve 2x + 3 = 11.
    """
    return calculate(expression)
