"""The rule for a variable that paths save side by side."""

from collections.abc import Iterable

from ..plan.errors import StepError

_MOST_NAMED = 5


def rival_saves(name: str, writers: Iterable[str]) -> StepError:
    """It names all that saved a value, so that the message is the same whichever of them ended first."""
    *others, last = sorted(set(writers))[:_MOST_NAMED]
    among = "from" if len(others) == 1 else "among those of steps such as"
    advice = "Save under two names, or route from one to the other."
    return StepError(f"#{name} has two latest values, {among} {', '.join(others)} and {last}. {advice}")
