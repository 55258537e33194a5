"""An agent's conversation, worked out from its children. Nothing else holds it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple

from ...plan.values import Json, as_text, identical
from ..services.prompts import correction
from .limits import TOOL_RESULT_CHARACTERS
from .offer import Offer

TURN = "agent_turn"
"""The tool of a child that asks the model."""


class Child(NamedTuple):
    """A turn or a call that has ended."""

    step: dict[str, Json]
    """As the agent added it."""
    args: dict[str, Json]
    """Those that it was really called with."""
    output: Json
    error: str | None
    was_rejected: bool
    echo: dict[str, Json]
    """That of a turn's exchange."""

    @property
    def is_turn(self) -> bool:
        return bool(self.step["tool"] == TURN)


@dataclass(frozen=True)
class TurnRequest:
    """What a turn sends."""

    offer: Offer
    messages: list[dict[str, Json]]
    known: int
    """How many of the messages come before the last reply's end."""


def child_of(step: Json, args: Json, output: Json, error: str | None, calls: Mapping[str, Json]) -> Child:
    """`calls` are the child's own, as the engine and an export both keep them."""
    call = calls.get("", {})
    exchanges = [each for attempt in call.get("attempts", [])[-1:] for each in attempt.get("exchanges", [])]
    echo = exchanges[-1].get("echo", {}) if exchanges else {}
    return Child(step, args, output, error, bool(call.get("rejected")) and error is not None, echo)


def calls_in(output: Json) -> list[Json]:
    """The calls that a turn's output asks for. With none, it is the answer."""
    calls = output.get("calls") if isinstance(output, dict) and output.keys() <= {"text", "calls"} else None
    return calls if isinstance(calls, list) else []


def answer_in(output: Json) -> Json:
    """A person may have taken all the calls out of a turn's output, which leaves its text."""
    is_emptied = isinstance(output, dict) and output.keys() <= {"text", "calls"} and output.get("calls") == []
    return output.get("text", "") if is_emptied else output


def read_call(call: Json) -> tuple[str, Json]:
    """The tool's name and the arguments. A person or a case may have written the call."""
    if not isinstance(call, dict):
        return as_text(call), {}
    return as_text(call.get("tool") or ""), {} if call.get("args") is None else call["args"]


def request_for(opening: list[dict[str, str]], offer: Offer, children: Sequence[Child], misfit: str) -> TurnRequest:
    """`misfit` says what is wrong with the last turn's answer, if it gave one."""
    messages: list[dict[str, Json]] = list(opening)
    starts, used, known = [at for at, child in enumerate(children) if child.is_turn], set[str](), 0
    for start, end in zip(starts, [*starts[1:], len(children)], strict=False):
        turn, calls, known = children[start], children[start + 1 : end], len(messages) + 1
        if calls:
            asking = _asking(turn, offer, used)
            replies = zip(asking["tool_calls"], calls, strict=True)
            messages += [
                asking,
                *({"role": "tool", "tool_call_id": each["id"], "content": _told(call)} for each, call in replies),
            ]
        else:
            reason = children[end].args.get("misfit") if end < len(children) else misfit
            messages += correction(as_text(answer_in(turn.output)), as_text(reason))
    return TurnRequest(offer, messages, known)


def _asking(turn: Child, offer: Offer, used: set[str]) -> dict[str, Json]:
    echo = dict(turn.echo)
    calls = list(_calls(turn, echo.pop("tool_calls", []), offer, used))
    return {"role": "assistant", "content": as_text(turn.output.get("text") or "") or None, **echo, "tool_calls": calls}


def _calls(turn: Child, echoes: list[dict[str, Json]], offer: Offer, used: set[str]) -> Iterator[dict[str, Json]]:
    """A provider refuses a request in which an id repeats, a name is odd, or arguments are no JSON object."""
    for at, (name, args) in enumerate(map(read_call, calls_in(turn.output))):
        tool, echo = offer.find(name), dict(echoes[at]) if at < len(echoes) else {}
        if offer.find(echo.pop("name", "")) is not tool:
            echo = {}  # a person has put another call in its place
        if not echo.get("id") or echo["id"] in used:
            echo["id"] = sha256(f"{turn.step['id']} {at}".encode()).hexdigest()[:9]  # Mistral takes just this form
        used.add(echo["id"])
        called = tool.parameters if tool else {}
        named = {called.get(key, key): value for key, value in args.items()} if isinstance(args, dict) else {}
        function = {"name": tool.called if tool else "unknown_tool", "arguments": as_text(named)}
        yield {**echo, "type": "function", "function": function}


def _told(call: Child) -> str:
    if call.was_rejected:
        return "A person rejected this call, so it was not made. Do not ask for it again."
    said = f"The call failed. {call.error}" if call.error is not None else _cut(as_text(call.output))
    asked = call.step["args"]
    if call.args.keys() != asked.keys() or not all(identical(call.args[key], asked[key]) for key in asked):
        return f"A person changed the arguments to {as_text(call.args)}. With those:\n{said}"
    return said if said.strip() else "The tool gave nothing."


def _cut(text: str) -> str:
    """The end stays too, since that is where a log has its error and a table its total."""
    if len(text) <= TOOL_RESULT_CHARACTERS:
        return text
    tail, left_out = TOOL_RESULT_CHARACTERS // 5, len(text) - TOOL_RESULT_CHARACTERS
    note = f"[{left_out:,} of {len(text):,} characters are left out here. To see them, ask for less at a time.]"
    return f"{text[: TOOL_RESULT_CHARACTERS - tail]}\n{note}\n{text[-tail:]}"
