from typing import Annotated

from pydantic import Field

from ...plan.errors import StepError
from ...plan.values import Json
from ..agents.limits import TURNS, USUAL_TURNS
from ..services.history import HistoryValue
from ..traits import Choices, Traits


@Traits(reaches="model", owns_steps=True, verbatim=("tools", "approve"))
async def agent(
    task: str,
    tools: Choices,
    system: str | None = None,
    history: HistoryValue = None,
    schema: dict[str, Json] | None = None,
    model: str | None = None,
    approve: Choices | None = None,
    max_turns: Annotated[int, Field(ge=1, le=TURNS)] = USUAL_TURNS,
) -> Json:
    """Let a model call tools until it can answer. Each turn and each call becomes a step.

    Args:
        task: What to do or find out.
        tools: The tools that the model may call. plan:NAME offers one of your plans.
        system: Standing instructions, such as a role or a tone.
        history: Earlier messages, as a list of {role, content}. In a conversation, #history.
        schema: A JSON Schema. With one, the output is a value that fits it.
        model: A model's name in Settings. Leave it out for the default.
        approve: Those of the tools whose calls wait for a person.
        max_turns: How often the model may be asked. Out of turns, the step fails.
    """
    raise StepError("This tool works only as a step of a running plan.")
