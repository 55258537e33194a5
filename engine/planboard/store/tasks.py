"""What a person has typed or pasted on the Plans page, kept until a plan has come of it."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Generic, TypeVar

from ..plan.errors import StorageError
from .files import write_atomically
from .versions import revision_of
from .workspace import Workspace


@dataclass(frozen=True)
class TypedTask:
    text: str = ""
    routed: bool = False
    tools: list[str] | None = None
    model: str | None = None


@dataclass(frozen=True)
class PastedPlan:
    text: str = ""
    task: str = ""


_Typed = TypeVar("_Typed", TypedTask, PastedPlan)


class _TypedStore(Generic[_Typed]):
    """One person's, on disk. What cannot be stored can still be used."""

    def __init__(self, kind: type[_Typed], folder: str, workspace: Workspace, person: str | None) -> None:
        self._kind: type[_Typed] = kind
        self._file = workspace.state / folder / f"{revision_of(person or '')}.json"

    def read(self) -> _Typed:
        with suppress(OSError, ValueError, TypeError):
            return self._kind(**json.loads(self._file.read_bytes()))
        return self._kind()

    def keep(self, typed: _Typed) -> None:
        with suppress(OSError, StorageError):
            write_atomically(self._file, json.dumps(asdict(typed)).encode())

    def drop(self, typed: _Typed) -> None:
        """Unless another has been typed since."""
        if self.read().text.strip() == typed.text.strip():
            with suppress(OSError):
                self._file.unlink()


class TaskStore(_TypedStore[TypedTask]):
    def __init__(self, workspace: Workspace, person: str | None) -> None:
        super().__init__(TypedTask, "tasks", workspace, person)


class PasteStore(_TypedStore[PastedPlan]):
    def __init__(self, workspace: Workspace, person: str | None) -> None:
        super().__init__(PastedPlan, "pasted", workspace, person)
