"""Embeddings, from any endpoint that speaks OpenAI's protocol."""

import json
from typing import TYPE_CHECKING, Any

from ...plan.errors import StepError
from ...store.tables.common import Settings
from ...store.tables.embedding import EmbeddingSettings, EmbeddingTables
from ..context import UNKNOWN_USAGE, CallContext, Exchange, Usage, total_usage
from ..services.endpoints import endpoint_of, headers_for, key_of, new_client
from ..services.metering import metered
from ..services.model_errors import explain
from ..services.network import with_back_off
from ..services.prices import usage_after, usage_of
from ..services.service import Service
from ..threads import on_thread
from .index import Vectors

if TYPE_CHECKING:
    from openai import AsyncOpenAI


class Embedder(Service):
    def __init__(self, settings: Settings[EmbeddingTables], model: EmbeddingSettings) -> None:
        super().__init__(settings)
        self.model = model.model_copy(update={"output_price": 0.0})  # only what is sent is billed
        self.at_once = endpoint_of(model).at_once
        self._client: AsyncOpenAI | None = None

    def identity(self, dimensions: int) -> str:
        """Vectors can be compared only if this is the same. A local server may change its model under one name."""
        return json.dumps([self.model.base_url, self.model.model, self.model.extra_body, dimensions], default=str)

    def own_key(self) -> str:
        return key_of(self, self.model, "The embedding model")

    async def embed(self, texts: list[str], context: CallContext) -> Vectors:
        """A row of length 1 for each text."""
        key = self.own_key()
        with context.off_the_clock():
            client = self._client = self._client or await on_thread(lambda: new_client(self.model, key))
        body = {"model": self.model.model, "input": self.secrets.remove(texts), "encoding_format": "float"}

        async def request(exchange: Exchange) -> Vectors:
            try:
                options: Any = {"headers": headers_for(self.model, key)}
                reply = await client.post(
                    "/embeddings", body=body | self.model.extra_body, options=options, cast_to=object
                )
                exchange["usage"] = self._usage(reply)
                return _vectors(reply, len(texts))
            except Exception as error:
                exchange["usage"] = usage_after(error, exchange["usage"])
                raise explain(error, self.model, "", self.said) from None

        async def send() -> Vectors:
            exchange = Exchange(model=self.model.model, messages=[], reply="", usage=UNKNOWN_USAGE)
            with metered(self.model, exchange):
                try:
                    return await request(exchange)
                finally:
                    _add_up(context.exchanges, exchange)

        try:
            async with self.turn("", self.at_once, context):
                vectors = await with_back_off(send, self.model.retries)
        except StepError as error:
            raise StepError(f"The embedding model failed. {error}") from None
        context.on_progress()
        return vectors

    def _usage(self, reply: Any) -> Usage:
        reported = reply.get("usage") or {}
        sent = reported.get("prompt_tokens", reported.get("total_tokens"))
        return usage_of(self.model, {"prompt_tokens": sent, "completion_tokens": 0}) or UNKNOWN_USAGE


def _add_up(exchanges: list[Exchange], new: Exchange) -> None:
    """A first search may make thousands of requests, so they are kept as one, without their texts."""
    if exchanges and not (last := exchanges[-1])["messages"] and last["model"] == new["model"]:
        last["usage"] = total_usage([last["usage"], new["usage"]]) or UNKNOWN_USAGE
    else:
        exchanges.append(new)


def _vectors(reply: Any, count: int) -> Vectors:
    import numpy as np

    rows = sorted(reply["data"], key=lambda each: each.get("index") or 0)  # Gemini leaves out an index of 0
    vectors = np.array([each["embedding"] for each in rows], np.float32)
    if vectors.ndim != 2 or len(vectors) != count or not vectors.size or not np.isfinite(vectors).all():
        raise ValueError("no vector for each text")
    unit: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.float32(1e-12))
    return unit
