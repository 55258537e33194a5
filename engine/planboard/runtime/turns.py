"""What one turn of a conversation hands to the next."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..plan.chat import HISTORY, Chat
from ..plan.values import Json, as_text, in_text


class Said(NamedTuple):
    """A turn that was answered."""

    message: str
    reply: str


class Memory(NamedTuple):
    history: list[dict[str, str]]
    is_cut: bool
    """Whether there are earlier turns than these."""


def remember(chat: Chat, newest_first: Iterable[Said]) -> Memory:
    """The latest whole turns that fit. The very last is there whatever its length, since a follow-up is about it."""
    kept: list[Said] = []
    room, is_cut = chat.characters, False
    for said in newest_first:
        room -= len(said.message) + len(said.reply)
        if is_cut := bool(kept) and (room < 0 or len(kept) == chat.turns):
            break
        kept.append(said)
    pairs = (zip(("user", "assistant"), said, strict=True) for said in reversed(kept))
    return Memory([{"role": role, "content": content} for pair in pairs for role, content in pair], is_cut)


def turns_in(history: Json) -> list[Said]:
    """A history's turns, oldest first. One that a caller gave need not alternate."""
    turns: list[Said] = []
    for each in history if isinstance(history, list) else ():
        role, text = (each.get("role"), in_text(each.get("content"))) if isinstance(each, dict) else (None, "")
        if role == "assistant":
            asked = turns.pop().message if turns and not turns[-1].reply else ""
            turns.append(Said(asked, text))
        elif role == "user":
            turns.append(Said(text, ""))
    return turns


def carried(chat: Chat, inputs: Mapping[str, Json], saved: Mapping[str, Json]) -> dict[str, Json]:
    """A turn's inputs but for its message and history, with what it `saved` under kept names."""
    kept = {name: saved[name] for name in chat.keep if saved.get(name) is not None}
    return {name: value for name, value in inputs.items() if name not in (chat.input, HISTORY)} | kept


def history_after(chat: Chat, inputs: Mapping[str, Json], result: Json) -> list[dict[str, str]]:
    """The history that follows a turn which had these inputs, and was answered."""
    last = Said(as_text(inputs[chat.input]), in_text(result))
    return remember(chat, [last, *reversed(turns_in(inputs.get(HISTORY)))]).history
