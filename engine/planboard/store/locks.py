"""The locks under which a workspace's files are changed, by any thread or process."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..plan.errors import StorageError
from .files import storage_errors
from .workspace import Workspace

_PATIENCE_SECONDS = 20


class WorkspaceLock:
    """The lock on one kind of file, such as `plans`. Its holder may take it again."""

    def __init__(self, workspace: Workspace, kind: str) -> None:
        self._file, self._kind = workspace.state / f"{kind}.lock", kind

    @contextmanager
    def held(self, failure: str) -> Iterator[None]:
        """`failure` begins the message for an OSError of the block."""
        from filelock import FileLock, Timeout  # a command that only reads need not load it

        with storage_errors(failure):
            try:
                with vars(self).setdefault("_lock", FileLock(self._file, timeout=_PATIENCE_SECONDS)):
                    yield
            except Timeout as error:
                message = f"Another Planboard is holding on to the {self._kind}. Try again in a moment."
                raise StorageError(message) from error
