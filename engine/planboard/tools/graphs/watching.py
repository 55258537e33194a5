"""The model and tool calls inside one node, as LangChain's callbacks tell of them."""

import json
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage, ToolMessage
from langchain_core.outputs import LLMResult
from langgraph.errors import GraphBubbleUp

from ..context import UNKNOWN_USAGE, Exchange, InnerCall, Usage
from .brief import brief
from .messages import Activity
from .views import view

_STREAM_SECONDS = 0.05
_REPEATED_CHARACTERS = 8_000


class CallWatcher(BaseCallbackHandler):
    """Serves a whole session. Each call counts for the innermost node that has a step."""

    run_inline = True

    def __init__(self, task_of: Callable[[dict[str, Any]], str | None], send: Callable[[Activity], None]) -> None:
        self._task_of, self._send = task_of, send
        self._models: dict[UUID, Activity] = {}
        self._tools: dict[UUID, Activity] = {}
        self._streamed_at = 0.0
        self._prompts: dict[object, list[dict[str, str]]] = {}
        """The last prompt of each node."""

    # A chat model streams its reply if a handler has these two methods.
    def tap_output_iter(self, run_id: UUID, output: Any) -> Any:
        return output

    def tap_output_aiter(self, run_id: UUID, output: Any) -> Any:
        return output

    def on_chat_model_start(self, serialized: Any, messages: list[list[BaseMessage]], **call: Any) -> None:
        _ask_for_usage()
        self._start_model(serialized, [_said(each) for each in messages[0]], call)

    def on_llm_start(self, serialized: Any, prompts: list[str], **call: Any) -> None:
        self._start_model(serialized, [{"role": "user", "content": each} for each in prompts], call)

    def on_llm_new_token(self, token: Any, *, run_id: UUID, chunk: Any = None, **_: Any) -> None:
        if note := self._models.get(run_id):
            note["exchange"]["reply"] += token if isinstance(token, str) else getattr(chunk, "text", "")
            if time.monotonic() > self._streamed_at + _STREAM_SECONDS:
                self._streamed_at = time.monotonic()
                self._send(Activity(kind="progress", task=note["task"], text=note["exchange"]["reply"]))

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        if not (note := self._models.pop(run_id, None)):
            return
        generation = next((each for batch in response.generations for each in batch), None)
        message = getattr(generation, "message", None)
        note["exchange"]["reply"] = _said(message)["content"] if message else getattr(generation, "text", "")
        if used := getattr(message, "usage_metadata", None):
            sent, received = used["input_tokens"], used["output_tokens"]
            note["exchange"]["usage"] = Usage(input_tokens=sent, output_tokens=received, cost=None)
            note["cached_tokens"] = used.get("input_token_details", {}).get("cache_read") or 0
        self._send(note)

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if note := self._models.pop(run_id, None):
            note["exchange"]["error"] = f"{type(error).__name__}: {error}"
            self._send(note)

    def on_tool_start(self, serialized: Any, input_str: str, *, inputs: Any = None, **call: Any) -> None:
        if (task := self._task_of(call.get("metadata") or {})) is not None:
            name = call.get("name") or (serialized or {}).get("name") or "tool"
            use = InnerCall(name=name, args=brief(view(input_str if inputs is None else inputs)))
            self._tools[call["run_id"]] = Activity(kind="progress", task=task, tool=use)
            self._send(Activity(kind="progress", task=task))

    def on_tool_end(self, output: Any, *, run_id: UUID, **_: Any) -> None:
        if note := self._tools.pop(run_id, None):
            note["tool"]["output"] = brief(view(output.content if isinstance(output, ToolMessage) else output))
            self._send(note)

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if (note := self._tools.pop(run_id, None)) and not isinstance(error, GraphBubbleUp):
            note["tool"]["error"] = f"{type(error).__name__}: {error}"
            self._send(note)

    def on_retriever_start(self, serialized: Any, query: str, **call: Any) -> None:
        self.on_tool_start(serialized, query, **call)

    def on_retriever_end(self, documents: Sequence[Any], **call: Any) -> None:
        self.on_tool_end(documents, **call)

    def on_retriever_error(self, error: BaseException, **call: Any) -> None:
        self.on_tool_error(error, **call)

    def _start_model(self, serialized: Any, messages: list[dict[str, str]], call: dict[str, Any]) -> None:
        metadata = call.get("metadata") or {}
        if (task := self._task_of(metadata)) is None:
            return
        model = str(metadata.get("ls_model_name") or (serialized or {}).get("name") or "model")
        shown = self._without_repeats(metadata.get("langgraph_node"), messages)
        exchange = Exchange(model=model, messages=shown, reply="", usage=UNKNOWN_USAGE.copy())
        self._models[call["run_id"]] = Activity(kind="progress", task=task, exchange=exchange, host=_host())
        self._send(Activity(kind="progress", task=task, text=""))

    def _without_repeats(self, node: object, messages: list[dict[str, str]]) -> list[dict[str, str]]:
        """An agent sends its whole history at each turn, and a long one is not stored each time."""
        last, self._prompts[node] = self._prompts.get(node, []), messages
        is_longer = len(messages) > len(last) and messages[: len(last)] == last
        if not is_longer or sum(len(each["content"]) for each in last) < _REPEATED_CHARACTERS:
            return messages
        note = f"The {len(last)} messages of this node's previous request, and then:"
        return [{"role": "earlier", "content": note}, *messages[len(last) :]]


def _said(message: BaseMessage) -> dict[str, str]:
    shown = view(message)
    calls = [f"{each['name']}({json.dumps(each['args'], ensure_ascii=False)})" for each in shown.get("tool_calls", ())]
    return {"role": shown["role"], "content": "\n".join(filter(None, [str(message.text), *calls]))}


def _host() -> str:
    """The address of the model under way, which no callback is told. The caller's frame has the model."""
    frame: Any = sys._getframe()
    while frame := frame.f_back:
        if "language_models" in frame.f_code.co_filename and (model := frame.f_locals.get("self")) is not None:
            clients = (getattr(model, name, None) for name in ("root_client", "root_async_client", "_client"))
            urls = (getattr(each, "base_url", None) for each in (*clients, model))
            return str(next(filter(None, urls), ""))
    return ""


def _ask_for_usage() -> None:
    """A streamed reply has its usage only on request, which langchain-openai makes of OpenAI's own address alone."""
    chat = getattr(sys.modules.get("langchain_openai.chat_models.base"), "BaseChatOpenAI", None)
    decide = getattr(chat, "_should_stream_usage", None)
    if chat and decide and decide.__module__ != __name__:

        def should_stream_usage(model: Any, stream_usage: bool | None = None, **kwargs: Any) -> bool:
            is_unset = stream_usage is None and model.stream_usage is None
            return is_unset or bool(decide(model, stream_usage, **kwargs))

        chat._should_stream_usage = should_stream_usage
