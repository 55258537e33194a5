"""Writing a file so that a crash or a full disk leaves the old content or the new, never a part."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path

from ..plan.errors import StorageError


@contextmanager
def replacing(path: Path, data: bytes) -> Iterator[None]:
    """Writes the data aside, runs the block, and then puts it in place, unless the block raised."""
    target = path.resolve()  # a link keeps pointing at the file
    target.parent.mkdir(parents=True, exist_ok=True)
    aside = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        # Whoever opened it while its mode was wider could read on.
        with open(aside, "xb", opener=partial(os.open, mode=0o600 if target.exists() else 0o666)) as file:
            if target.exists():
                shutil.copymode(target, aside)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield
        aside.replace(target)
    finally:
        aside.unlink(missing_ok=True)


@contextmanager
def storage_errors(failure: str) -> Iterator[None]:
    """Turns an OSError of the block into a sentence: the failure, and the system's reason."""
    try:
        yield
    except OSError as error:
        raise StorageError(f"{failure}: {error.strerror}.") from error


def writing(path: str | Path) -> AbstractContextManager[None]:
    return storage_errors(f"{path} cannot be written")


def stamp_of(path: Path) -> object:
    """It changes when the file is written or replaced. None if there is no such file."""
    with suppress(OSError):
        stat = path.stat()
        return stat.st_ino, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size
    return None


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path, data):
        pass
