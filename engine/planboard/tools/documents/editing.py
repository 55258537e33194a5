"""Adding files to a workspace's `docs/`, saving them as UTF-8, and removing them."""

import os
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Literal

from ...formats.documents.model import refuse_size
from ...formats.encoding import as_unicode
from ...plan.errors import InputError
from ...plan.files import file_name
from ...store.files import storage_errors, write_atomically
from .folder import Listed, is_hidden, list_documents


class NameTaken(InputError):
    """Another file has the name, and a person must say which is to stay."""


def add_document(docs: Path, name: str, data: bytes, if_taken: Literal["replace", "keep both"] | None = None) -> None:
    refuse_size(len(data))
    if is_hidden(name := file_name(name)):
        raise InputError(f"{name} has the name of a hidden or temporary file, and would not be searched. Rename it.")
    path, parts = docs / name, PurePosixPath(name)
    with storage_errors(f"{name} cannot be saved in docs/"):
        if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
            return
        if if_taken == "keep both":
            numbered = (docs / f"{parts.stem} ({number}){parts.suffix}" for number in count(2))
            path = next(each for each in numbered if not os.path.lexists(each))
        elif os.path.lexists(path) and if_taken is None:
            raise NameTaken(f"There is already a file named {name}, with other content.")
        _write(path, data)


def document_bytes(docs: Path, name: str) -> bytes:
    """`name` is as the file is listed. Raises InputError."""
    return _listed(docs, name).read()


def save_as_unicode(docs: Path, name: str, encoding: str) -> None:
    """With a byte order mark, without which Excel takes a CSV file for its own encoding again."""
    listed = _listed(docs, name)
    data = as_unicode(listed.read(), encoding).encode("utf-8-sig")
    refuse_size(len(data))
    with storage_errors(f"{name} cannot be saved"):
        _write(listed.path, data)


def _listed(docs: Path, name: str) -> Listed:
    if listed := next((each for each in list_documents(docs) if each.name == name), None):
        return listed
    raise InputError(f"{name} is gone.")


def _write(path: Path, data: bytes) -> None:
    if path.is_symlink():  # or the file that it leads to would be overwritten
        path.unlink()
    write_atomically(path, data)


def remove_document(docs: Path, name: str) -> None:
    """`name` is as the file is listed."""
    with storage_errors(f"{name} cannot be removed"):
        for listed in list_documents(docs):
            if listed.name == name:
                listed.path.unlink(missing_ok=True)
