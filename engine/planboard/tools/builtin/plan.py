from contextlib import nullcontext

from ...plan.values import Json
from ..context import CallContext
from ..traits import Others, Traits


@Traits(reaches="plan", owns_steps=True)
async def plan(file: str, *, inputs: Others, context: CallContext) -> Json:
    """Run another plan and give its result. Any other arguments are its inputs.

    Args:
        file: The plan's name in the workspace's plans folder.
    """
    with nullcontext() if context.timeout else context.off_the_clock():  # each inner step has a time-out of its own
        return await context.run_plan(file, inputs)
