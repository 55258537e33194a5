"""What a user's graph resumes from: its checkpoints, and its nodes' packed values. They are stored with the events."""

import hashlib
from collections.abc import Callable

from ...store.saves import VALUE, Save


class Saves:
    def __init__(self, read: Callable[[str], list[str]] = lambda name: []) -> None:
        self._read = read
        self.unstored: list[Save] = []
        self.was_read = False

    def read(self, name: str) -> list[str]:
        bodies, self.was_read = self._read(name), True
        for save in (each for each in self.unstored if each.name == name):
            bodies[save.number :] = [] if save.body is None else [save.body]
        return bodies

    def add(self, name: str, number: int, body: str) -> None:
        self.unstored.append(Save(name, number, body))

    def clear(self, name: str) -> None:
        self.unstored.append(Save(name, 0, None))

    def keep(self, packed: str) -> str:
        """Gives the name under which it is read, in this run and its forks."""
        self.add(name := VALUE + hashlib.sha256(packed.encode()).hexdigest()[:24], 0, packed)
        return name
