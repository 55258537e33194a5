from ...plan.errors import StepError
from ...plan.values import Json
from ..context import CallContext, CutOff
from ..services.models import Models
from ..traits import Traits

CUT_OFF = "cut_off"
"""The one key of the output, if the token limit ended the reply."""


@Traits(reaches="model", is_listed=False)
async def planner_turn(task: str, model: str | None = None, *, models: Models, context: CallContext) -> Json:
    """One reply of a planner's model: a round of steps, or the answer. The step that owns it makes the prompt."""
    if not isinstance(context.given, list):
        raise context.given or StepError("This tool works only inside a planner step.")
    try:
        return await models.chat(context.given, context, model=model, passes_files=True)
    except CutOff as cut:
        if not (cut.at_limit and cut.text):
            raise
        return {CUT_OFF: cut.text}
