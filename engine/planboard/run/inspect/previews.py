"""A large value goes to the browser as a *preview*, and whole only when it is opened.

A preview has the value's own form, with a *mark* wherever something is left out: at the end of a text, or as one more
entry of a list or a mapping. A mark reads `…<U+FDD0>BYTES:ENTRIES:ADDRESS`, and tells of the whole text, list or
mapping. A text has no ENTRIES. `canvas/src/model/previews.ts` reads marks.

An address is a digest. For a value in the journal it goes on with the run and the event, so it outlasts the server.
Any other value can be found while the `Previews` that cut it is kept.
"""

import json
import re
from dataclasses import dataclass
from hashlib import blake2b
from typing import TypeAlias, TypeVar, cast
from weakref import WeakValueDictionary

from ...plan.errors import InputError
from ...plan.files import is_file
from ...plan.values import Json, as_list, as_text, size_of
from ...store.journal import UnknownRun
from ..model.events import Event
from ..model.records import Run
from .history import History

LONGEST_WHOLE = 4_000
"""In characters. A value up to this size is sent as it is."""
_PREVIEW = 1_000
_LEAST_ENTRY = 200
_SIGN = "\ufdd0"
"""Unicode keeps this code point for a program's own use."""
_MARK = re.compile(rf"…{_SIGN}\d+:(\d*):([0-9a-f]{{24}}(?:\.[\w-]+\.\d{{1,9}})?)")
_GONE = "This value is no longer there. Reload the page."

Places: TypeAlias = "dict[str, Places] | int"
"""Where values lie in a message, or in each message of a list. `*` stands for any key.

A number is the place of a value, and the longest text that is sent whole there.
"""
VALUE = LONGEST_WHOLE
IN_SIGHT = 20_000
"""For an input or a result, which a page shows at once."""
_ARGUMENTS: Places = {"*": VALUE}
_EXCHANGE: Places = {"messages": {"content": VALUE}, **dict.fromkeys(("reply", "reasoning", "error", "echo"), VALUE)}
_OUTCOME: dict[str, Places] = {"output": VALUE, "error": VALUE}
WAIT: Places = {"args": _ARGUMENTS, "question": VALUE}
_CALL: dict[str, Places] = _OUTCOME | {
    "attempts": _OUTCOME | {"exchanges": _EXCHANGE, "tools": _OUTCOME | {"args": VALUE}},
    "proposed": VALUE,
    "wait": WAIT,
    "answer": VALUE,
}
RECORD: dict[str, Places] = _OUTCOME | {
    "args": _ARGUMENTS,
    "calls": {"*": _CALL},
    "removed": {"args": _ARGUMENTS, "call": _CALL},
    "judging": _EXCHANGE,
    "rules": {"filled": VALUE},
    "added": {"step": VALUE},
    "node": {"changes": dict.fromkeys(("added", "before", "after"), VALUE)},
}
_EVENT: Places = RECORD | _CALL | {"result": IN_SIGHT, "plan": VALUE}

_Message = TypeVar("_Message")


@dataclass
class _Cut:
    whole: Json
    preview: Json


_kept: WeakValueDictionary[str, _Cut] = WeakValueDictionary()


class Previews:
    def __init__(self, run_id: str = "", seq: int = 0) -> None:
        """With a run, these are the previews of its event `seq`, or for 0 of its inputs."""
        self._origin = f".{run_id}.{seq}" if run_id else ""
        self.cuts: dict[str, _Cut] = {}

    def of(self, message: _Message, places: Places = VALUE) -> _Message:
        """The message with a preview for each of its large values."""
        shown: Json = message
        if isinstance(places, int):
            longest = places if isinstance(message, str) else LONGEST_WHOLE
            shown = message if _fits(message, longest) else self._preview(message, _PREVIEW)
        elif places and isinstance(message, list):
            shown = [self.of(each, places) for each in message]
        elif places and isinstance(message, dict):
            shown = {key: self.of(each, places.get(key, places.get("*", {}))) for key, each in message.items()}
        return cast(_Message, shown)

    def _preview(self, value: Json, room: int) -> Json:
        if not isinstance(value, str | list | dict) or _fits(value, room) or _is_plain_file(value):
            return value
        if isinstance(value, str):
            return self._marked(value, room, value[:room].replace(_SIGN, "\ufffd"))
        is_talk = isinstance(value, list) and isinstance(value[-1], dict) and "role" in value[-1]
        keys: Json = value.keys() if isinstance(value, dict) else range(len(value))
        shown, left = {}, room
        for key in reversed(keys) if is_talk else keys:  # a conversation is read at its end
            if left <= 0 or not _fits(key, _LEAST_ENTRY):
                break
            shown[key] = self._preview(value[key], max(left // 2, _LEAST_ENTRY))
            left -= size_of({key: shown[key]}, left)
        part = shown if isinstance(value, dict) else [shown[at] for at in sorted(shown)]
        return part if len(part) == len(value) else self._marked(value, room, part, is_end=is_talk)

    def _marked(self, whole: Json, room: int, part: Json, *, is_end: bool = False) -> Json:
        is_text = isinstance(whole, str)
        data = (whole if is_text else json.dumps(whole, ensure_ascii=False)).encode(errors="surrogatepass")
        address = blake2b(data, digest_size=12, salt=f"{is_text} {room}".encode()).hexdigest() + self._origin
        mark = f"…{_SIGN}{len(data)}:{'' if is_text else len(whole)}:{address}"
        if isinstance(part, list):
            preview: Json = [mark, *part] if is_end else [*part, mark]
        else:
            preview = part + mark if is_text else part | {_SIGN: mark}
        cut = _Cut(whole, preview)
        self.cuts[address] = cut if self._origin else _kept.setdefault(address, cut)
        return preview


def _fits(value: Json, room: int) -> bool:
    """A value that holds the sign is cut whatever its size, so that no text can pass for a mark."""
    if isinstance(value, str):
        return len(value) <= room and _SIGN not in value
    return size_of(value, room) <= room and _SIGN not in json.dumps(value, ensure_ascii=False)


def _is_plain_file(value: Json) -> bool:
    return is_file(value) and _fits(value, LONGEST_WHOLE)


def preview_events(run_id: str, events: list[Event]) -> list[Event]:
    return [Previews(run_id, event["seq"]).of(event, _EVENT) for event in events]


def preview_inputs(run: Run, previews: Previews | None = None) -> dict[str, str]:
    """As a person would type them. The form needs its files whole, and has the plan's defaults to compare with."""
    previews, defaults = previews or Previews(run.id), run.setup["plan"].get("inputs") or {}
    return {
        name: as_text(value)
        if value == defaults.get(name) or all(map(_is_plain_file, as_list(value)))
        else previews.of(as_text(value), IN_SIGHT)
        for name, value in run.setup["inputs"].items()
    }


def whole_at(history: History, address: str) -> Json:
    """Raises PlanboardError."""
    return _find(history, address).whole


def _find(history: History, address: str) -> _Cut:
    cut = _kept.get(address)
    if origin := re.fullmatch(r"\w+\.([\w-]+)\.(\d{1,9})", address):
        previews = Previews(run_id := origin[1], seq := int(origin[2]))
        try:
            if seq:
                # The events of an interruption are shown before they are stored.
                previews.of(history.journal.event(run_id, seq) or history.events(run_id, seq - 1)[:1], _EVENT)
            else:
                preview_inputs(Run(run_id, history.setup(run_id)), previews)
        except UnknownRun as error:
            gone = f"This large {'value' if seq else 'input'} went with the run {run_id}, which was deleted or pruned."
            raise InputError(gone if seq else f"{gone} Clear the input, and give it again.") from error
        cut = previews.cuts.get(address)
    if cut is None:
        raise InputError(_GONE)
    return cut


def restored(history: History, value: Json) -> Json:
    """What the browser sent, with the whole in place of each preview, also in a text that is one as JSON.

    A preview that has been changed raises InputError.
    """
    if isinstance(value, str):
        if _SIGN not in value or not (marks := list(_MARK.finditer(value))):
            return value
        if marks[-1].end() == len(value):
            return _whole_for(history, value, marks[-1][2])
        try:
            return as_text(restored(history, json.loads(value)))
        except ValueError:
            return _whole_for(history, value, marks[-1][2])
    if not isinstance(value, list | dict):
        return value
    for each in value.values() if isinstance(value, dict) else value:
        if isinstance(each, str) and (mark := _MARK.fullmatch(each)) and mark[1]:
            return _whole_for(history, value, mark[2])
    if isinstance(value, dict):
        return {key: restored(history, each) for key, each in value.items()}
    return [restored(history, each) for each in value]


def _whole_for(history: History, preview: Json, address: str) -> Json:
    if (cut := _find(history, address)).preview != preview:
        raise InputError(
            "That is only a part of a large value, so nothing was done. Open the whole value to change it."
        )
    return cut.whole
