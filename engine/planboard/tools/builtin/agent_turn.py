import re

from ...plan.errors import StepError
from ...plan.values import Json, json_or_text, structured, unfenced
from ..agents.conversation import TurnRequest
from ..agents.offer import Offer
from ..context import CallContext
from ..services.models import Models
from ..services.tool_calls import AskedCall, ToolUse
from ..traits import Traits

_CALL_AS_TEXT = re.compile(r"^\s*(?:<tool_call>|\[TOOL_CALLS\]|<function=|<\|python_tag\|>)", re.MULTILINE)


@Traits(reaches="model", is_listed=False)
async def agent_turn(
    model: str | None = None, misfit: str | None = None, *, models: Models, context: CallContext
) -> Json:
    """One turn of an agent: its answer, or the calls that it asks for as {text, calls: [{tool, args}]}.

    Args:
        model: A model's name in Settings.
        misfit: Why the answer of the turn before was turned down.
    """
    if not isinstance(request := context.given, TurnRequest):
        raise StepError(str(request or "This tool works only inside an agent."))
    tools = ToolUse([each.definition() for each in request.offer], request.known)
    text = await models.chat(request.messages, context, model=model, tools=tools)
    if tools.calls:
        return ({"text": text} if text else {}) | {"calls": [_read(each, request.offer) for each in tools.calls]}
    if _is_a_call(text, request.offer):
        raise StepError(
            f"{context.exchanges[-1]['model']} wrote a tool call as plain text, so its server does not read tool "
            "calls: turn tool calling on there, or choose another model."
        )
    return text


def _read(call: AskedCall, offer: Offer) -> dict[str, Json]:
    """Under the tool's and the parameters' own names. Arguments that cannot be read stay text."""
    tool, written = offer.find(call.name), json_or_text(call.arguments.strip() or "null")
    args = {} if written is None else structured(written)  # some models encode them twice
    if tool and isinstance(args, dict):
        own = {called: name for name, called in tool.parameters.items()}
        args = {own.get(name, name): value for name, value in args.items()}
    return {"tool": tool.name if tool else call.name, "args": args}


def _is_a_call(text: str, offer: Offer) -> bool:
    value = structured(unfenced(text))
    if isinstance(value, dict) and value.keys() & {"arguments", "parameters"}:
        return isinstance(value.get("name"), str) and offer.find(value["name"]) is not None
    marked = _CALL_AS_TEXT.search(text.partition("```")[0])
    return marked is not None and any(each.called in text[marked.end() :] for each in offer)
