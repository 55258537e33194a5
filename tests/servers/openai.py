"""OpenAI's chat completions, streamed as server-sent events."""

import json
import re
import threading
import time
from dataclasses import dataclass
from uuid import uuid4

from .base import Raw, Server


@dataclass
class Reply:
    text: str | list
    """Text is streamed a word at a time, and a list an item at a time. An item may be a list of content parts,
    a mapping that is a whole delta, or bytes that are sent as they are."""
    delay: float = 0.0
    """Seconds before each piece."""
    hold: threading.Event | None = None
    """After `hold_after` pieces, the stream waits until this is set."""
    hold_after: int = 1
    finish: str | None = "stop"
    """With None the stream ends without a finish signal."""
    usage: tuple[int, int] | None = (10, 5)
    uncounted: int = 0
    """Tokens that are only in the total, as Gemini's thinking is."""
    fingerprint: str | None = None


def calling(*calls, text=""):
    """A reply that asks for calls, each a name and its arguments, in pieces as OpenAI streams them."""
    pieces = re.findall(r"\S+\s*", text)
    for index, (name, args) in enumerate(calls):
        written = args if isinstance(args, str) else json.dumps(args)
        start = {"id": f"call_{uuid4().hex[:24]}", "type": "function", "function": {"name": name, "arguments": ""}}
        rest = ({"function": {"arguments": written[at : at + 7]}} for at in range(0, len(written), 7))
        pieces += [{"tool_calls": [{"index": index, **each}]} for each in (start, *rest)]
    return Reply(pieces, finish="tool_calls")


def tool_fault(asked):
    """Why the strictest of providers would refuse a request's tools or calls."""
    functions = [each["function"] for each in asked.get("tools", ())]
    calls = [each for message in asked["messages"] for each in message.get("tool_calls", ())]
    names = [each["name"] for each in (*functions, *(call["function"] for call in calls))]
    names += [name for each in functions for name in each["parameters"]["properties"]]
    if odd := [name for name in names if not re.fullmatch(r"[A-Za-z_][\w-]{0,63}", name, re.ASCII)]:
        return f"Invalid name {odd[0]!r}: string does not match pattern."
    ids, answered = [each["id"] for each in calls], [each.get("tool_call_id") for each in asked["messages"]]
    if len({*filter(None, ids)}) < len(ids) or list(filter(None, answered)) != ids:
        return "Each tool call needs an id of its own, and one tool message."
    if not all(isinstance(json.loads(each["function"]["arguments"]), dict) for each in calls):
        return "Arguments must be a JSON object."
    return None


class OpenAIServer(Server):
    """An answer is text, a Reply, a Raw, or a function from the request to one of those."""

    key = "sk-test-0123456789abcdef"
    path = "/v1/chat/completions"
    variables = f"TEST_MODEL_KEY={key}\n"

    @property
    def base_url(self):
        return f"{self.url}/v1"

    def settings(self, name="default", model="test-model"):
        return f'[models.{name}]\nmodel = "{model}"\nbase_url = "{self.base_url}"\napi_key_env = "TEST_MODEL_KEY"\n'

    @staticmethod
    def error(status, message="Something went wrong", code=None, headers=None):
        return Raw({"error": {"message": message, "type": code, "param": None, "code": code}}, status, headers or {})

    def default(self, request):
        return "OK"

    def encode(self, answer, request):
        if request.path != self.path:
            return self.error(404, "Unknown path")
        if "tools" in request.json and (fault := tool_fault(request.json)):
            return self.error(400, fault, "invalid_request_error")
        reply = answer if isinstance(answer, Reply) else Reply(answer)
        return Raw(_events(reply, request.json), headers={"Content-Type": "text/event-stream"})


def _events(reply, asked):
    def event(choices, **more):
        chunk = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": asked["model"]}
        chunk["system_fingerprint"] = reply.fingerprint
        return f"data: {json.dumps({**chunk, 'choices': choices, **more})}\n\n".encode()

    def delta(content, finish=None):
        return event([{"index": 0, "delta": content, "finish_reason": finish}])

    yield delta({"role": "assistant", "content": ""})
    pieces = re.findall(r"\S+\s*|\s+", reply.text) if isinstance(reply.text, str) else reply.text
    for count, piece in enumerate([*pieces, None]):
        if reply.hold and count == reply.hold_after:
            reply.hold.wait(120)
        if piece is not None:
            time.sleep(reply.delay)
            yield piece if isinstance(piece, bytes) else delta(piece if isinstance(piece, dict) else {"content": piece})
    if reply.finish is None:
        return
    yield delta({}, reply.finish)
    if reply.usage and asked.get("stream_options", {}).get("include_usage"):
        sent, received = reply.usage
        total = sent + received + reply.uncounted
        yield event([], usage={"prompt_tokens": sent, "completion_tokens": received, "total_tokens": total})
    yield b"data: [DONE]\n\n"
