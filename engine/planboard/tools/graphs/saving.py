"""LangGraph's own checkpointer and serializer, with all that they save passed on to the run's journal."""

import os
import pickle
import re
import threading
import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable
from functools import lru_cache
from typing import Any
from uuid import uuid4

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from ...plan.errors import StepError
from ..services.credentials import is_ordinary, is_secret

_TABLES = {"storage": 2, "writes": 1, "blobs": 0, "transcripts": 0, "transcript_entries": 1, "invocations": 1}
"""The saver's dictionaries, each with how many more lie inside it."""
_HEADER = 5
"""The most bytes in which MessagePack gives the length of a list or a text."""
_SECRET = re.compile(rb"\0planboard-secret:(\w+):(\d+)\0")

_unsaved: dict[str, dict[bytes, object]] = {}
"""By thread, the values that nothing can serialize, such as a client or a lock. They last as long as this process."""


class Serializer(JsonPlusSerializer):
    def __init__(self, thread: str) -> None:
        super().__init__(pickle_fallback=True, allowed_msgpack_modules=True)
        self._thread = thread

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        try:
            return super().dumps_typed(obj)
        except Exception:
            _unsaved.setdefault(self._thread, {})[token := uuid4().bytes] = obj
            return "unsaved", token

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        if data[0] != "unsaved":
            return super().loads_typed(data)
        for kept in list(_unsaved.values()):
            if data[1] in kept:
                return kept[data[1]]
        raise StepError(
            "The graph's state held a value that cannot be saved, such as a client, and the process that had it has "
            "ended. Run the plan anew, or pass that value in the graph's context."
        )

    def forget(self) -> None:
        _unsaved.pop(self._thread, None)

    def pack(self, value: object) -> str:
        return _as_text(self.dumps_typed(value))

    def unpack(self, packed: str) -> Any:
        return self.loads_typed(_from_text(packed))


class _Table(dict[Any, Any]):
    """Stands in for a dictionary of dictionaries, and reports each value that is set in the innermost."""

    def __init__(self, path: tuple[Any, ...], depth: int, report: Callable[[tuple[Any, ...], Any], None]) -> None:
        self._path, self._depth, self._report = path, depth, report

    def __missing__(self, key: Any) -> Any:
        if not self._depth:
            raise KeyError(key)
        return super().setdefault(key, _Table((*self._path, key), self._depth - 1, self._report))

    def __setitem__(self, key: Any, value: Any) -> None:
        if self._depth:
            self[key].update(value)
        else:
            super().__setitem__(key, value)
            self._report((*self._path, key), value)

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def update(self, values: Any) -> None:  # type: ignore[override]
        for key, value in dict(values).items():
            self[key] = value


class JournalledSaver(InMemorySaver):
    """It starts from what earlier sessions saved. A value that has only grown is saved as what it has gained."""

    invocations: dict[str, dict[int, str]]
    """By a task's namespace, the digest of the input that each invocation of a subgraph began with."""

    def __init__(self, serializer: Serializer, earlier: list[str], save: Callable[[str], None]) -> None:
        super().__init__(serde=serializer)
        self._save = save
        self._lock = threading.RLock()
        self._entries: list[Any] = []
        self._last: dict[str, bytes] = {}
        """By channel."""
        for name, depth in _TABLES.items():
            setattr(self, name, _Table((name,), depth, self._note))
        for text in earlier:
            for entry in _from_text(text):
                self._restore(*entry)
        self._entries.clear()

    def put(self, *args: Any, **kwargs: Any) -> RunnableConfig:
        with self._lock:
            config = super().put(*args, **kwargs)
            self._flush()
        return config

    def put_writes(self, *args: Any, **kwargs: Any) -> None:
        with self._lock:
            super().put_writes(*args, **kwargs)
            self._flush()

    def note_invocation(self, namespace: str, number: int, digest: str) -> None:
        with self._lock:
            self.invocations[namespace].setdefault(number, digest)

    def forget_under(self, namespace: str) -> None:
        """Drop the checkpoints of the subgraphs that one task has run."""
        with self._lock:
            tables: list[dict[str, Any]] = [*self.storage.values(), self.invocations]
            for namespaces in tables:
                for name in [each for each in namespaces if each == namespace or each.startswith(f"{namespace}|")]:
                    del namespaces[name]
                    self._entries.append((None, namespace))

    def _note(self, path: tuple[Any, ...], value: Any) -> None:
        if path[0] == "blobs":
            channel, (kind, data) = path[1][2], value
            body, self._last[channel] = self._last.get(channel, b"")[_HEADER:], data
            at = data.find(body, 0, len(body) + 2 * _HEADER) if body else -1
            value = (kind, data, None) if at < 0 else (kind, data[:at], data[at + len(body) :])
        self._entries.append((path, value))

    def _restore(self, path: tuple[Any, ...] | None, value: Any) -> None:
        if path is None:
            self.forget_under(value)
            return
        if path[0] == "blobs":
            kind, head, tail = value
            value = kind, head if tail is None else head + self._last[path[1][2]][_HEADER:] + tail
        table = getattr(self, path[0])
        for key in path[1:-1]:
            table = table[key]
        table[path[-1]] = value

    def _flush(self) -> None:
        if self._entries:
            self._save(_as_text(self._entries))
            self._entries = []


def _as_text(value: object) -> str:
    """A key that the state holds is stored as the name of its variable."""
    data = pickle.dumps(value, protocol=3)  # a later one has frames, whose lengths could stand inside a key
    # A node may set a variable at any time. Reading them all through `os.environ` costs as much as the node.
    for name, secret in _keys_among(tuple(getattr(os.environ, "_data", os.environ).items())):
        data = data.replace(secret, b"\0planboard-secret:%b:%d\0" % (name, len(secret)))
    return b64encode(zlib.compress(data, 1)).decode()


@lru_cache(maxsize=1)
def _keys_among(variables: tuple[tuple[str | bytes, str | bytes], ...]) -> list[tuple[bytes, bytes]]:
    return [
        (name.encode(), os.fsencode(text))
        for name, text in (map(os.fsdecode, each) for each in variables)
        if is_secret(name, text) and not is_ordinary(text) and name.isascii() and name.isidentifier()
    ]


def _from_text(text: str) -> Any:
    def secret(found: re.Match[bytes]) -> bytes:
        value = os.fsencode(os.environ.get(found[1].decode(), ""))
        return value if len(value) == int(found[2]) else b"*" * int(found[2])

    return pickle.loads(_SECRET.sub(secret, zlib.decompress(b64decode(text))))
