import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from ...plan.errors import StepError
from ...plan.limits import REGEX_SECONDS
from ...plan.values import Json, json_or_text
from ..context import CallContext
from ..services.models import Models
from ..services.prompts import Misfit, conversation, reply_in_form
from ..traits import Traits


@Traits(reaches="model")
async def llm(
    prompt: str,
    system: str | None = None,
    schema: dict[str, Json] | None = None,
    model: str | None = None,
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
    """
    if not prompt.strip():
        raise StepError("The prompt is empty.")
    if not schema:
        return await models.chat(conversation(system, prompt, context), context, model=model)
    # Asked for in words and checked here, because providers differ in which `response_format` they take.
    form = f"Reply with JSON alone. It must fit this JSON Schema:\n{json.dumps(schema, ensure_ascii=False)}"
    messages = conversation(f"{system}\n\n{form}" if system else form, prompt, context)
    return await reply_in_form(messages, _reader(schema), model, models, context)


def _reader(schema: dict[str, Json]) -> Callable[[str], Json]:
    import jsonschema
    import referencing.exceptions
    import regex

    def pattern(_: Any, expected: str, instance: Json, __: Any) -> Iterator[jsonschema.ValidationError]:
        if isinstance(instance, str) and not regex.search(expected, instance, timeout=REGEX_SECONDS):
            yield jsonschema.ValidationError(f"{instance!r} does not match {expected!r}")

    draft = jsonschema.validators.validator_for(schema)
    try:
        draft.check_schema(schema)
    except jsonschema.SchemaError as error:
        raise StepError(f"The schema is not valid: {error.message}.") from error
    if not schema.keys() & draft.VALIDATORS.keys():
        raise StepError('The schema allows anything. Write it as {"type": "object", "properties": {...}}.')
    timed = jsonschema.validators.extend(draft, {"pattern": pattern})  # type: ignore[no-untyped-call]
    validator = timed(schema, registry=referencing.Registry())  # an empty registry keeps `$ref` from fetching a URL

    def read(reply: str) -> Json:
        value = _json_in(reply, schema)
        try:
            error = jsonschema.exceptions.best_match(validator.iter_errors(value))
        except (referencing.exceptions.Unresolvable, RecursionError) as fault:
            raise StepError('The schema has a "$ref" that cannot be followed within it.') from fault
        if error:
            raise Misfit(f"that does not fit the schema at {error.json_path}: {error.message[:200]}")
        return value

    return read


def _json_in(reply: str, schema: dict[str, Json]) -> Json:
    """The reply as JSON, which may stand in a code fence or among words."""
    fenced = re.findall(r"```(?:json)?\s*\n(.*?)```", reply, re.DOTALL | re.IGNORECASE)
    spans = sorted((reply.find(first), reply.rfind(last) + 1) for first, last in ("{}", "[]") if first in reply)
    for text in (reply, *fenced, *(reply[start:end] for start, end in spans[:1])):
        if (value := json_or_text(text)) is not text:
            return value
    if schema.get("type") == "string":
        return reply
    raise Misfit("that is not valid JSON")
