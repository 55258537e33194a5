from typing import Annotated

from pydantic import Field

from ...plan.errors import StepError
from ...plan.rounds import MOST_ROUNDS, USUAL_ROUNDS
from ...plan.values import Json
from ..services.history import HistoryValue
from ..traits import Choices, Traits


@Traits(reaches="model", owns_steps=True, verbatim=("tools", "approve"))
async def planner(
    task: str,
    tools: Choices,
    history: HistoryValue = None,
    model: str | None = None,
    approve: Choices | None = None,
    review: bool = False,
    rounds: Annotated[int, Field(ge=1, le=MOST_ROUNDS)] = USUAL_ROUNDS,
) -> Json:
    """Have a model plan a task, run the plan, and plan on from the evidence until it can answer.

    Args:
        task: What to find out or do.
        tools: The tools that the model may plan with. plan:NAME offers one of your plans.
        history: Earlier messages, as a list of {role, content}. In a conversation, #history.
        model: A model's name in Settings. Leave it out for the default.
        approve: Those of the tools whose calls wait for a person.
        review: Whether each round waits for a person, who can edit it.
        rounds: How many rounds of steps may run. Out of rounds, the step fails.
    """
    raise StepError("This tool works only as a step of a running plan.")
