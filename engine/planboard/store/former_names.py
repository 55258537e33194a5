"""The names that plans had before a rename. Open tabs, addresses and a run's own copy of a plan still use them."""

import json
from contextlib import suppress
from pathlib import Path

from .files import write_atomically


class FormerNames:
    """The old names of renamed plans. PlanStore holds its lock while it changes them."""

    def __init__(self, file: Path) -> None:
        self._file = file

    def read(self) -> dict[str, str]:
        """Each former name, with the present one."""
        with suppress(OSError, ValueError, TypeError):
            return {str(old): str(new) for old, new in dict(json.loads(self._file.read_bytes())).items()}
        return {}

    def add(self, old: str, new: str) -> None:
        names = {former: new if now == old else now for former, now in self.read().items()}
        self._write(names | {old: new}, without=new)

    def forget(self, name: str) -> None:
        """Another plan has taken the name."""
        if name in (names := self.read()):
            self._write(names, without=name)

    def _write(self, names: dict[str, str], without: str) -> None:
        write_atomically(self._file, json.dumps({old: new for old, new in names.items() if old != without}).encode())
