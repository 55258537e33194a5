"""The tool calls of a model's reply, put together from the pieces of its stream."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ...plan.values import Json, as_list


@dataclass
class AskedCall:
    name: str = ""
    arguments: str = ""
    """As the model wrote them."""
    id: str = ""
    index: object = None
    extra: dict[str, Json] = field(default_factory=dict)
    """What the provider wants back with the call, such as Gemini's thought signature."""

    @property
    def is_whole(self) -> bool:
        try:
            return isinstance(json.loads(self.arguments), dict)
        except (ValueError, RecursionError):
            return False


@dataclass
class ToolUse:
    """The tools of one request. Its reply sets `calls`."""

    definitions: Sequence[dict[str, Json]]
    known: int = 0
    """How many of the first messages the run has already. The exchange leaves them out."""
    calls: list[AskedCall] = field(default_factory=list)


class CallStream:
    """Servers leave out or repeat a piece's index and id, so neither alone tells which call it belongs to."""

    def __init__(self) -> None:
        self.calls: list[AskedCall] = []
        self._thought: list[str] = []
        self._details: list[dict[str, Json]] = []

    def add(self, delta: dict[str, Any]) -> int:
        """Gives how many characters the calls have grown by."""
        if isinstance(thought := delta.get("reasoning_content"), str):
            self._thought.append(thought)
        for detail in as_list(delta.get("reasoning_details")):
            if isinstance(detail, dict):
                self._add_detail(detail)
        return sum(self._add_piece(each) for each in as_list(delta.get("tool_calls")) if isinstance(each, dict))

    def echo(self) -> dict[str, Json]:
        """What the next request must hold of this reply, besides its text and its calls' names and arguments."""
        calls = [{"id": each.id, "name": each.name, **each.extra} for each in self.calls]
        fields = {"reasoning_content": "".join(self._thought), "reasoning_details": self._details, "tool_calls": calls}
        return {name: value for name, value in fields.items() if value}

    def _add_piece(self, piece: dict[str, Any]) -> int:
        function = piece.get("function") or {}
        written = function.get("arguments") or ""
        new = AskedCall(
            name=str(function.get("name") or ""),
            arguments=written if isinstance(written, str) else json.dumps(written, ensure_ascii=False),
            id=str(piece.get("id") or ""),
            index=piece.get("index"),
            extra={"extra_content": piece["extra_content"]} if piece.get("extra_content") else {},
        )
        if (call := self._continued_by(new)) is None:
            self.calls.append(new)
        else:
            # Some servers start a call with "{}", and then send its arguments.
            is_placeholder = call.arguments == "{}" and new.arguments.lstrip().startswith("{")
            call.arguments = new.arguments if is_placeholder else call.arguments + new.arguments
            call.name, call.id, call.extra = call.name or new.name, call.id or new.id, call.extra | new.extra
        return len(new.name) + len(new.arguments)

    def _continued_by(self, piece: AskedCall) -> AskedCall | None:
        placed = [each for each in self.calls if piece.index is None or each.index == piece.index]
        named = [each for each in placed if piece.id and each.id == piece.id]
        call = next(reversed(named or placed), None)
        if not (call and call.name and piece.name):
            return call
        if piece.name != call.name or (piece.id and call.id and piece.id != call.id):
            return None
        # The name may come with every piece. Once the arguments are whole, it starts another call.
        return None if call.is_whole and (piece.arguments or not named) else call

    def _add_detail(self, detail: dict[str, Json]) -> None:
        """OpenRouter streams one block of reasoning in pieces, and checks its signature against the whole."""
        last = self._details[-1] if self._details else {}
        key = next((name for name in ("text", "summary") if detail.get("type") == f"reasoning.{name}"), None)
        if key and (last.get("type"), last.get("index")) == (detail["type"], detail.get("index")):
            joined = (last.get(key) or "") + (detail.get(key) or "")
            last |= {name: value for name, value in detail.items() if value} | {key: joined}
        else:
            self._details.append(dict(detail))
