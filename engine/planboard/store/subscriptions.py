"""Callbacks by key, with one thread that serves them all for as long as there are any."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)

_LINGER_SECONDS = 3.0
"""So that runs which follow one another do not start a thread each."""


class Subscriptions(Generic[K]):
    def __init__(self, serve: Callable[[], None], name: str) -> None:
        """`serve` must go on while `are_wanted`, and return once that has been False."""
        self._serve, self._name = serve, name
        self._lock = threading.Lock()
        self._callbacks: dict[K, list[Callable[[], None]]] = {}
        self._thread: threading.Thread | None = None
        self._last_left = 0.0

    @contextmanager
    def add(self, key: K, callback: Callable[[], None]) -> Iterator[None]:
        """The callback is called on any thread, and must not block."""
        with self._lock:
            self._callbacks[key] = [*self._callbacks.get(key, ()), callback]
            if not (self._thread and self._thread.is_alive()):
                self._thread = threading.Thread(target=self._serve, name=self._name, daemon=True)
                self._thread.start()
        try:
            yield
        finally:
            with self._lock:
                (others := self._callbacks[key].copy()).remove(callback)
                self._callbacks[key], self._last_left = others, time.monotonic()
                if not others:
                    del self._callbacks[key]

    def keys(self) -> list[K]:
        with self._lock:
            return list(self._callbacks)

    def tell(self, key: K) -> None:
        for callback in self._callbacks.get(key, ()):
            callback()

    def are_wanted(self) -> bool:
        with self._lock:
            if not self._callbacks and time.monotonic() > self._last_left + _LINGER_SECONDS:
                self._thread = None
            return self._thread is threading.current_thread()
