"""Chat models, through any endpoint that speaks OpenAI's protocol."""

import asyncio
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypedDict

from ...plan.errors import StepError
from ...plan.limits import EVIDENCE_BYTES
from ...plan.model import DEFAULT_TIMEOUT
from ...plan.values import quote
from ...store.tables.common import ModelSettings, Settings
from ..context import UNKNOWN_USAGE, CallContext, CutOff, Exchange
from ..threads import on_thread
from .attachments import Attached
from .cut_prompts import was_cut
from .endpoints import endpoint_of, headers_for, key_of, new_client
from .metering import metered
from .model_errors import ParameterRefused, Unfinished, explain, picture_refusal
from .network import host_of, with_back_off
from .prices import usage_after, usage_of
from .reasoning import Parts
from .replies import Pacer, Reply
from .service import Service
from .tool_calls import AskedCall, ToolUse
from .tracing import tracing

if TYPE_CHECKING:
    from openai import AsyncOpenAI

Message = dict[str, Any]

NO_MODEL = "No model is set up: add one on the Settings page, or set OPENAI_API_KEY or DASHSCOPE_API_KEY."
MODEL_OVERRIDE: ContextVar[str | None] = ContextVar("model_override", default=None)
"""Set for each job of a run that has one model for all its requests, whichever tool or condition makes them."""
_CUTS = {
    "length": "its token limit",
    **dict.fromkeys(("content_filter", "refusal"), "the provider's content filter"),
    **dict.fromkeys(("error", "abort", "aborted", "insufficient_system_resource"), "an error at the provider"),
}
_LIMIT_NAMES = ("max_tokens", "max_completion_tokens")
_TAG_BEGUN = re.compile(r"[<\[◁][\w:|/]{0,24}")


class Sampling(TypedDict, total=False):
    """What one call may set for itself."""

    temperature: float | None
    max_tokens: int | None


@dataclass
class _Habits:
    """What earlier requests have shown of one model."""

    refused: set[str] = field(default_factory=set)
    thinks_first: bool = False


@dataclass(frozen=True)
class _ModelRequest:
    client: "AsyncOpenAI"
    headers: dict[str, Any]
    model: ModelSettings
    habits: _Habits
    attached: Attached
    stop: list[str]
    limit: int | None
    temperature: float | None
    """The call's own, which wins over all settings."""
    tools: ToolUse | None

    def body(self) -> dict[str, Any]:
        refused, names = self.habits.refused, (endpoint_of(self.model).limit_name, *_LIMIT_NAMES)
        optional = {"stop": self.stop, "stream_options": {"include_usage": True}}
        body = {"model": self.model.model, "messages": self.attached.on_the_wire(), "stream": True}
        body |= {name: value for name, value in optional.items() if value and name not in refused}
        if self.tools:
            body["tools"] = self.tools.definitions
        if self.limit:
            body[next((name for name in names if name not in refused), names[0])] = self.limit
        if self.model.temperature is not None:
            body["temperature"] = self.model.temperature
        return body | self.model.extra_body | ({} if self.temperature is None else {"temperature": self.temperature})


def spellings(models: dict[str, ModelSettings]) -> dict[str, str]:
    """Each model's name in the workspace, by every name that a step may call it, in lower case."""
    known = {each.model.casefold(): own for own, each in reversed(models.items())}
    known |= {own.casefold(): own for own in models}
    return {"default": next(iter(models))} | known if models else {}


class Models(Service):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._clients: dict[tuple[str, str], AsyncOpenAI] = {}
        self._habits: dict[tuple[str, str], _Habits] = defaultdict(_Habits)
        self._building = asyncio.Lock()

    def choose(self, name: str | None) -> tuple[ModelSettings, str]:
        """The settings and key of a model, by its name in the workspace or its provider's. Else the default's."""
        models = self.settings.models
        if not models:
            raise StepError(NO_MODEL)
        own = spellings(models).get(name.strip().casefold()) if name else next(iter(models))
        if own is None:
            raise StepError(
                f"There is no model {quote(name)}: add it on the Settings page, or use {', '.join(models)}."
            )
        return models[own], key_of(self, models[own], f"The model {quote(own)}")

    async def chat(
        self,
        messages: Sequence[Message],
        context: CallContext,
        *,
        model: str | None = None,
        stop: Sequence[str] | None = None,
        max_tokens: int | None = None,
        temperature: float | None = None,
        tools: ToolUse | None = None,
        passes_files: bool = False,
    ) -> str:
        """The whole reply, without any reasoning. One that was cut off raises CutOff. One with calls may be empty.

        With `tools` or `passes_files`, the model can name a file of the messages in a call.
        """
        chosen, key = self.choose(MODEL_OVERRIDE.get() or model)
        sent = Attached(messages, context, keeps_values=passes_files or tools is not None)
        await sent.load()
        self.secrets.refuse(sent.messages, "The prompt")
        with context.off_the_clock():
            client = await self._client(chosen, key)
        limit = min(filter(None, (max_tokens, chosen.max_tokens)), default=None)
        habits = self._habits[chosen.base_url, chosen.model]
        request = _ModelRequest(
            client, headers_for(chosen, key), chosen, habits, sent, list(stop or ()), limit, temperature, tools
        )
        # The default time-out must not cut short a longer silence that the model's settings allow.
        is_patient = context.timeout is None and chosen.timeout >= DEFAULT_TIMEOUT
        refused: set[str] = set()
        async with self.turn(chosen.base_url, endpoint_of(chosen).at_once, context):
            with context.off_the_clock() if is_patient else nullcontext():
                while True:
                    try:
                        return await with_back_off(lambda: self._send(request, context), chosen.retries)
                    except ParameterRefused as refusal:
                        if refusal.name in refused:
                            raise
                        refused.add(refusal.name)
                        habits.refused.add(refusal.name)

    async def _client(self, model: ModelSettings, key: str) -> "AsyncOpenAI":
        async with self._building:
            if (kept := (model.model_dump_json(), key)) not in self._clients:
                self._clients[kept] = await on_thread(lambda: new_client(model, key))  # the import takes a second
            return self._clients[kept]

    async def _send(self, request: _ModelRequest, context: CallContext) -> str:
        messages = request.attached.messages[request.tools.known if request.tools else 0 :]
        exchange = Exchange(model=request.model.model, messages=messages, reply="", usage=UNKNOWN_USAGE)
        if images := request.attached.images:
            exchange["images"] = images
        traced = _traced(exchange, self.settings) if self.settings.tables.tracing else nullcontext()
        with metered(request.model, exchange), traced:
            context.exchanges.append(exchange)
            return await self._record(request, exchange, context)

    async def _record(self, request: _ModelRequest, exchange: Exchange, context: CallContext) -> str:
        reply, whole = Reply(thinks_first=request.habits.thinks_first), None
        try:
            await self._stream(request, reply, context)
            whole = self._whole(request, reply, context)
        except asyncio.CancelledError:
            exchange["error"] = "The request was stopped."
            raise
        except Exception as error:
            partial = self._partial(reply).answer
            blind = picture_refusal(error, request.model) if request.attached.images else None
            failure = (
                error if isinstance(error, StepError) else blind or explain(error, request.model, partial, self.said)
            )
            exchange["error"] = str(failure)
            exchange["usage"] = usage_after(error, exchange["usage"])
            raise failure from None
        finally:
            kept = whole or self._partial(reply)
            exchange["reply"] = kept.answer
            if reply.finish:  # some servers send a running count, which for an unfinished reply is too low
                exchange["usage"] = usage_of(request.model, reply.counted) or exchange["usage"]
            if kept.reasoning:
                exchange["reasoning"] = kept.reasoning
        if request.tools and reply.asked.calls:
            clean = self.secrets.remove
            request.tools.calls = [
                AskedCall(clean(each.name), clean(each.arguments, context)) for each in reply.asked.calls
            ]
            exchange["echo"] = clean(reply.asked.echo())
        if whole.reasoning:
            context.on_thinking(whole.reasoning)
        context.on_text(whole.answer)
        return whole.answer

    async def _stream(self, request: _ModelRequest, reply: Reply, context: CallContext) -> None:
        from openai import AsyncStream

        shown: Parts | None = None

        def show() -> None:
            nonlocal shown
            before, shown = shown, self._partial(reply)
            if not before or shown.reasoning != before.reasoning:
                context.on_thinking(shown.reasoning)
            if not before or shown.answer != before.answer:
                context.on_text("" if _TAG_BEGUN.fullmatch(shown.answer) else shown.answer)

        # Read as plain JSON: the client's own types drop or warn of what other providers add.
        stream = await request.client.post(
            "/chat/completions",
            body=request.body(),
            options={"headers": request.headers},
            cast_to=object,
            stream=True,
            stream_cls=AsyncStream[Any],
        )
        async with stream:
            _watch(stream.response, context.on_progress)
            with closing(Pacer(show)) as pacer:
                async for chunk in stream:
                    reply.add(chunk)
                    pacer.grew_to(reply.size)
                    if reply.size > EVIDENCE_BYTES:
                        reply.finish = "length"
                        break
        if not reply.finish:
            is_stream = reply.size or "event-stream" in stream.response.headers.get("content-type", "")
            raise Unfinished if is_stream else ValueError

    def _whole(self, request: _ModelRequest, reply: Reply, context: CallContext) -> Parts:
        name, (reasoning, answer, opened_by_server) = request.model.model, reply.parts(whole=True)
        self._check_prompt(request, reply)
        # Not every server heeds stop sequences.
        if ends := [at for each in request.stop if (at := answer.find(each)) >= 0]:
            answer = answer[: min(ends)]
        elif cause := _CUTS.get(reply.finish.partition(":")[0]):
            partial = self._partial(reply)
            when = " while it was still thinking" if partial.reasoning and not partial.answer else ""
            advice = (
                f" Raise max_tokens, which is {request.limit:,}." if reply.finish == "length" and request.limit else ""
            )
            cut = CutOff(f"The reply of {name} was cut off by {cause}{when}.{advice}", partial.answer)
            cut.at_limit = reply.finish == "length"
            raise cut
        request.habits.thinks_first = opened_by_server
        if answer or (request.tools and reply.asked.calls):
            return Parts(self.secrets.remove(reasoning.rstrip()), self.secrets.remove(answer.rstrip(), context))
        if reply.refusal:
            raise StepError(f"{name} refused: {self.said(reply.refusal)}.")
        raise StepError(f"{name} gave an empty reply{', with nothing but its reasoning' if reasoning else ''}.")

    def _check_prompt(self, request: _ModelRequest, reply: Reply) -> None:
        model, read = request.model, reply.counted.get("prompt_tokens") or 0
        prompt = "\n".join(message["content"] or "" for message in request.attached.messages)
        if was_cut(prompt, read, by_ollama=reply.by_ollama or endpoint_of(model).is_ollama):
            raise StepError(
                f"{host_of(model.base_url)} cut the prompt short: {model.model} read only {read:,} tokens of its "
                f"{len(prompt):,} characters. Shorten the prompt, or raise the server's context length. For Ollama, "
                "start it with OLLAMA_CONTEXT_LENGTH=32768, or set num_ctx in the model's Modelfile."
            )

    def _partial(self, reply: Reply) -> Parts:
        reasoning, answer, _ = reply.parts(whole=False)
        # Reasoning that an answer follows is whole.
        clean = self.secrets.remove if answer else self.secrets.remove_from_partial
        return Parts(clean(reasoning), self.secrets.remove_from_partial(answer))


@contextmanager
def _traced(exchange: Exchange, settings: Settings) -> Iterator[None]:
    from langsmith import trace

    with tracing(settings), trace(exchange["model"], "llm", inputs={"messages": exchange["messages"]}) as run:
        yield
        run.end(outputs={"role": "assistant", "content": exchange["reply"]})


def _watch(response: Any, on_bytes: Callable[[], None]) -> None:
    """Keep-alives are comments, which the client's reader of events drops, so progress is seen in the bytes."""
    import httpx2

    inner = response.stream

    class Watched(httpx2.AsyncByteStream):
        async def __aiter__(self) -> AsyncIterator[bytes]:
            async for piece in inner:
                on_bytes()
                yield piece

        async def aclose(self) -> None:
            await inner.aclose()

    response.stream = Watched()
