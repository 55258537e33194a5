from ..traits import Traits


@Traits(is_listed=False)
async def planner_review(steps: str) -> str:
    """A round's steps, as a person has approved them."""
    return steps
