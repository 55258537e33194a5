"""A node's `interrupt` as a question, and a person's answer as the value that it returns."""

import json
from contextlib import suppress

from ....plan.values import Json, as_text
from ....runtime.attempts import Wait
from ...model.nodes import Asked

_DECISIONS = ("approve", "reject")


def wait_for(value: Json, schema: Json) -> Wait:
    schema = schema if isinstance(schema, dict) else {}
    listed = [True, False] if schema.get("type") == "boolean" else schema.get("enum")
    question = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)
    if actions := _actions(value):
        calls = [f"{each.get('name')}({as_text(each.get('args', each.get('arguments')))})" for each in actions]
        question = "\n".join([*calls, 'Answer approve or reject, or give {"decisions": [...]} in JSON.'])
    return Wait(id="", kind="ask", question=question, choices=[as_text(each) for each in listed] if listed else None)


def reading(interrupt_id: str, value: Json, schema: Json) -> Asked:
    is_text = isinstance(schema, dict) and schema.get("type") == "string"
    return Asked(id=interrupt_id, actions=len(_actions(value)), is_text=is_text)


def resumed_with(answer: Json, actions: int, is_text: bool) -> Json:
    """Text that spells JSON is that value, so that `false` is no longer true."""
    if is_text or not isinstance(answer, str):
        if actions and isinstance(answer, bool):
            return resumed_with(_DECISIONS[not answer], actions, False)
        return as_text(answer) if is_text else answer
    word = answer.strip().casefold()
    if actions and word in _DECISIONS:
        return {"decisions": [{"type": word}] * actions}
    with suppress(ValueError):
        return json.loads(word if word in ("true", "false") else answer, parse_constant=_no_constant)
    return answer


def _no_constant(name: str) -> None:
    raise ValueError(name)


def _actions(value: Json) -> list[dict[str, Json]]:
    """The tool calls that LangChain's HumanInTheLoopMiddleware asks about."""
    listed = value.get("action_requests") if isinstance(value, dict) else None
    return listed if isinstance(listed, list) and all(isinstance(each, dict) for each in listed) else []
