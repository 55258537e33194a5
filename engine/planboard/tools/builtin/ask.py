from ...plan.values import Json, as_text
from ..context import CallContext
from ..traits import Choices, Traits


@Traits(reaches="person")
async def ask(question: str, choices: Choices | None = None, *, context: CallContext) -> Json:
    """Ask a person, and wait for the answer.

    Args:
        question: What to ask.
        choices: The answers to choose from. With none, the person types one.
    """
    return context.ask(question, [as_text(choice) for choice in choices] if choices else None)
