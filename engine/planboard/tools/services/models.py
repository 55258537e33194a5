"""Chat models, through any endpoint that speaks OpenAI's protocol."""

import asyncio
import os
import re
import warnings
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ...plan.errors import StepError
from ...plan.limits import EVIDENCE_BYTES
from ...plan.values import quote
from ...store.presets import OPENAI
from ...store.settings import ModelSettings, Settings
from ..context import CallContext, Exchange, Usage
from ..threads import on_thread
from .model_faults import CutOff, StopRefused, explain
from .prices import cost_of
from .service import Service, host_of, with_back_off

if TYPE_CHECKING:
    from langchain_openai import ChatOpenAI

Message = dict[str, str]

NO_MODEL = "No model is set up: add one on the Settings page, or set OPENAI_API_KEY or DASHSCOPE_API_KEY."
_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_CUTS = {
    "length": "its token limit",
    "content_filter": "the provider's content filter",
    **dict.fromkeys(("error", "abort", "aborted", "insufficient_system_resource"), "a fault at the provider"),
}


@dataclass(frozen=True)
class _Request:
    client: "ChatOpenAI"
    model: ModelSettings
    messages: list[Message]
    body: dict[str, Any]
    stop: list[str]


@dataclass
class _Reply:
    """As much as has come."""

    text: str = ""
    refusal: str = ""
    finish: str = ""


class Models(Service):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._clients: dict[tuple[str, str], ChatOpenAI] = {}
        self._without_stop: set[str] = set()
        self._building = asyncio.Lock()

    def choose(self, name: str | None) -> tuple[ModelSettings, str]:
        """The settings and key of a model, by its name in the workspace or its provider's. Else the default's."""
        models = self.settings.models
        if not models:
            raise StepError(NO_MODEL)
        known = {each.model.casefold(): own for own, each in reversed(models.items())}
        known |= {own.casefold(): own for own in models}
        known.setdefault("default", default := next(iter(models)))
        own = known.get(name.strip().casefold()) if name else default
        if own is None:
            raise StepError(
                f"There is no model {quote(name)}: add it on the Settings page, or use {', '.join(models)}."
            )
        model = models[own]
        # Given no key, the client would send OPENAI_API_KEY to whatever host this is.
        return model, self.key(model.api_key_env, f"The model {quote(own)}") if model.api_key_env else "none"

    async def chat(
        self,
        messages: Sequence[Message],
        context: CallContext,
        *,
        model: str | None = None,
        stop: Sequence[str] | None = None,
        max_tokens: int | None = None,
    ) -> str:
        """The whole reply, without any thinking. One that was cut off raises CutOff."""
        chosen, key = self.choose(model)
        sent = self.secrets.remove([dict(message) for message in messages])
        with context.off_the_clock():
            client = await self._client(chosen, key)
        body = dict(chosen.extra_body)
        if limit := min(filter(None, (max_tokens, chosen.max_tokens)), default=None):
            # OpenAI's newer models refuse the older name, and other servers ignore the newer one.
            openai = host_of(chosen.base_url).endswith((host_of(OPENAI.base_url), ".openai.azure.com"))
            body["max_completion_tokens" if openai else "max_tokens"] = limit
        request = _Request(client, chosen, sent, body, list(stop or ()))
        async with self.turn(chosen.base_url, chosen.concurrency, context):
            try:
                return await with_back_off(lambda: self._send(request, context), chosen.retries)
            except StopRefused:
                self._without_stop.add(chosen.model)
                return await with_back_off(lambda: self._send(request, context), chosen.retries)

    async def _client(self, model: ModelSettings, key: str) -> "ChatOpenAI":
        async with self._building:
            if (kept := (model.model_dump_json(), key)) not in self._clients:
                self._clients[kept] = await on_thread(lambda: _new_client(model, key))  # the import takes seconds
            return self._clients[kept]

    async def _send(self, request: _Request, context: CallContext) -> str:
        unknown = Usage(input_tokens=None, output_tokens=None, cost=None)
        exchange = Exchange(model=request.model.model, messages=request.messages, reply="", usage=unknown)
        context.exchanges.append(exchange)
        reply = _Reply()
        try:
            await self._stream(request, reply, exchange["usage"], context)
            text = self._whole(reply, request.model.model)
        except asyncio.CancelledError:
            exchange["reply"], exchange["error"] = self._partial(reply.text), "The request was stopped."
            raise
        except Exception as error:
            exchange["reply"] = partial = self._partial(reply.text)
            fault = error if isinstance(error, StepError) else explain(error, request.model, partial, self.said)
            exchange["error"] = str(fault)
            if hasattr(error, "status_code"):  # a refused request is not billed
                exchange["usage"] = Usage(input_tokens=0, output_tokens=0, cost=0.0)
            raise fault from None
        exchange["reply"] = self.secrets.remove(reply.text)
        context.on_text(text)
        return text

    async def _stream(self, request: _Request, reply: _Reply, usage: Usage, context: CallContext) -> None:
        stop = None if request.model.model in self._without_stop else request.stop or None
        stream: Any = request.client.astream(request.messages, stop=stop, extra_body=request.body)
        async with aclosing(stream):
            async for chunk in stream:
                reply.finish = chunk.response_metadata.get("finish_reason") or reply.finish
                reply.refusal += chunk.additional_kwargs.get("refusal") or ""
                if counted := chunk.usage_metadata:
                    usage["input_tokens"], usage["output_tokens"] = counted["input_tokens"], counted["output_tokens"]
                    usage["cost"] = cost_of(request.model, counted)
                if chunk.text:
                    reply.text += chunk.text
                    context.on_text(self._partial(reply.text))
                if len(reply.text) > EVIDENCE_BYTES:
                    reply.finish = "length"
                    break
        # Not every server heeds them.
        if ends := [at for each in request.stop if (at := _spoken(reply.text).find(each)) >= 0]:
            reply.text, reply.finish = _spoken(reply.text)[: min(ends)], "stop"

    def _whole(self, reply: _Reply, model: str) -> str:
        if cause := _CUTS.get(reply.finish):
            cut = CutOff(f"The reply of {model} was cut off by {cause}.", self._partial(reply.text))
            cut.at_limit = reply.finish == "length"
            raise cut
        if text := str(self.secrets.remove(_spoken(reply.text))).rstrip():
            return text
        raise StepError(
            f"{model} refused: {self.said(reply.refusal)}." if reply.refusal else f"{model} gave an empty reply."
        )

    def _partial(self, text: str) -> str:
        return self.secrets.remove_from_partial(_spoken(text))


def _spoken(text: str) -> str:
    return _THINKING.sub("", text).lstrip()


def _new_client(model: ModelSettings, key: str) -> "ChatOpenAI":
    import genai_prices.data  # noqa: F401  # loaded here, off the loop
    from langchain_openai import ChatOpenAI
    from pydantic import SecretStr

    # Some servers send content as a list of parts. LangChain reads those, but pydantic would print each one.
    warnings.filterwarnings("ignore", r"(?s)Pydantic serializer warnings.*field_name='content'")
    return ChatOpenAI(
        model=model.model,
        base_url=model.base_url.rstrip("/").removesuffix("/chat/completions"),
        api_key=SecretStr(key),
        temperature=model.temperature,
        timeout=model.timeout,
        stream_chunk_timeout=model.timeout,
        max_retries=0,
        stream_usage=True,
        use_responses_api=False,
        require_finish_signal=True,
        model_kwargs={} if model.api_key_env == OPENAI.api_key_env else {"extra_headers": _without_openais(key)},
    )


def _without_openais(key: str) -> dict[str, object]:
    """The client adds headers from the environment's OpenAI account to a request to any host. These undo that."""
    from openai import Omit

    custom = (line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines())
    omitted = dict.fromkeys(["openai-organization", "openai-project", *map(str.lower, custom)], Omit())
    return {**omitted, "authorization": f"Bearer {key}"}
