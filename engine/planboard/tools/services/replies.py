"""A model's reply, put together from the chunks of its stream and shown as it grows."""

import asyncio
import time
from collections.abc import Callable
from typing import Any

from ...plan.values import as_list
from .reasoning import Parts, split_reasoning
from .tool_calls import CallStream

_SHOWN_AT_ONCE = 1_000
_PAUSE_PER_CHARACTER = 4e-6


class Reply:
    """As much of a model's reply as has arrived."""

    def __init__(self, *, thinks_first: bool) -> None:
        """`thinks_first` says that this model is known to reason up to a closing tag, with no opening one."""
        self._thinks_first = thinks_first
        self._content: list[str] = []
        self._reasoning: list[str] = []
        self.asked = CallStream()
        self.size = 0
        self.refusal = ""
        self.finish = ""
        self.counted: dict[str, Any] = {}
        self.by_ollama = False

    def add(self, chunk: dict[str, Any]) -> None:
        self.counted = chunk.get("usage") or self.counted
        self.by_ollama |= chunk.get("system_fingerprint") == "fp_ollama"
        choice = (chunk.get("choices") or [{}])[0]
        self.finish = choice.get("finish_reason") or self.finish
        delta = choice.get("delta") or {}
        self.refusal += delta.get("refusal") or ""
        self.size += self.asked.add(delta)
        # Some servers send the same words under several of these names.
        thought = next(filter(None, map(delta.get, ("reasoning_content", "reasoning", "reasoning_details"))), None)
        self._take(self._reasoning, thought)
        for part in as_list(delta.get("content")):
            is_thought = isinstance(part, dict) and part.get("type") in ("thinking", "reasoning")
            self._take(self._reasoning if is_thought else self._content, part)

    def _take(self, pieces: list[str], value: object) -> None:
        for part in as_list(value):
            if isinstance(part, dict):
                self._take(pieces, next(filter(None, map(part.get, ("text", "thinking", "summary"))), None))
            elif isinstance(part, str):
                pieces.append(part)
                self.size += len(part)

    def parts(self, *, whole: bool) -> Parts:
        apart = "".join(self._reasoning).lstrip()
        parts = split_reasoning("".join(self._content))
        if self._thinks_first and not (whole or apart or parts.reasoning or parts.opened_by_server):
            return Parts(parts.answer, "")
        return parts._replace(reasoning="\n\n".join(filter(None, (apart, parts.reasoning))))


class Pacer:
    """Shows a growing reply less often the longer it is, since each showing reads all of it."""

    def __init__(self, show: Callable[[], None]) -> None:
        self._show = show
        self._size = 0
        self._next = 0.0
        self._timer: asyncio.TimerHandle | None = None

    def grew_to(self, size: int) -> None:
        has_grown, self._size = size > self._size, size
        if not has_grown or self._timer:
            return
        if size <= _SHOWN_AT_ONCE:
            self._show()
        else:
            self._timer = asyncio.get_running_loop().call_later(self._next - time.monotonic(), self._show_now)

    def _show_now(self) -> None:
        self._timer = None
        self._show()
        self._next = time.monotonic() + self._size * _PAUSE_PER_CHARACTER

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
