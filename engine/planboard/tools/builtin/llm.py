from functools import partial
from typing import Annotated

from pydantic import Field

from ...plan.errors import StepError
from ...plan.values import Json
from ..context import CallContext
from ..services.answers import read_value
from ..services.attachments import given_images
from ..services.history import HistoryValue
from ..services.models import Models, Sampling
from ..services.prompts import conversation, form_for, reply_in_form
from ..threads import on_thread
from ..traits import Traits


@Traits(reaches="model")
async def llm(
    prompt: str,
    system: str | None = None,
    schema: dict[str, Json] | None = None,
    model: str | None = None,
    history: HistoryValue = None,
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None,
    max_tokens: Annotated[int, Field(ge=1)] | None = None,
    images: Json = None,
    *,
    models: Models,
    context: CallContext,
) -> Json:
    """Ask a language model, for text or for an object that fits a schema.

    Args:
        prompt: What to ask.
        system: Standing instructions, such as a role or a tone.
        schema: A JSON Schema. With one, the output is a value that fits it.
        model: A model's name in Settings. Leave it out for the default.
        history: Earlier messages, as a list of {role, content}. In a conversation, #history.
        temperature: From 0, for the likeliest reply, to 2. Leave it out for the model's own.
        max_tokens: The most that the model may write. A reply that is cut off fails the step.
        images: Pictures for the model to see: files, or paths in the docs folder.
    """
    shown = (
        await on_thread(partial(given_images, images, models.settings.root / "docs", context.files)) if images else []
    )
    if not (prompt.strip() or shown):
        raise StepError("The prompt is empty.")
    sampling = Sampling(temperature=temperature, max_tokens=max_tokens)
    if not schema:
        return await models.chat(
            conversation(system, prompt, context, history, shown), context, model=model, **sampling
        )
    form = form_for(schema)
    messages = conversation(f"{system}\n\n{form}" if system else form, prompt, context, history, shown)
    return await reply_in_form(messages, partial(read_value, schema), model, models, context, **sampling)
