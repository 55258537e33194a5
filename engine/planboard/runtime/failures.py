"""Why a name has no value, a step no route or a run no result."""

from ..plan import limits
from ..plan.errors import StepError
from ..plan.values import Json, quote

FAILED = "(failed)"
"""In an export, the edge of `on_error: END`."""
NO_RESULT = "The run has no result: no path reached a last step or END with a value."
LAPS_USED_UP = f"It has run {limits.LAPS:,} laps, which is the limit."


def not_done(name: str, step: str, status: str | None, *, in_step: bool) -> StepError:
    fate = "has not run" if status is None else "failed" if status == "failed" else f"was {status}"
    advice = " Set join: any if it may be empty." if in_step else ""
    return StepError(f"#{name} has no value, because {step} {fate}.{advice}")


def not_saved(name: str) -> StepError:
    return StepError(f"#{name} has no value: no step before this point saved one, and it is not an input.")


def no_route(output: Json, *, has_spent_rule: bool) -> StepError:
    if has_spent_rule:
        return StepError(f"Its repeats are used up, and no other rule holds for {quote(output)}.")
    return StepError(f'No rule holds for {quote(output)}. Add a rule for it, or a fallback ("*").')
