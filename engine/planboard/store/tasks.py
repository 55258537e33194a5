"""The task that a person has typed for the planner, kept until a plan has come of it."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass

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


class TaskStore:
    """The typed tasks on disk. A task that cannot be stored is still planned."""

    def __init__(self, workspace: Workspace, person: str | None) -> None:
        self._file = workspace.state / "tasks" / f"{revision_of(person or '')}.json"

    def read(self) -> TypedTask:
        with suppress(OSError, ValueError, TypeError):
            return TypedTask(**json.loads(self._file.read_bytes()))
        return TypedTask()

    def keep(self, task: TypedTask) -> None:
        with suppress(OSError, StorageError):
            write_atomically(self._file, json.dumps(asdict(task)).encode())

    def drop(self, task: TypedTask) -> None:
        """Unless another has been typed since."""
        if self.read().text.strip() == task.text.strip():
            with suppress(OSError):
                self._file.unlink()
