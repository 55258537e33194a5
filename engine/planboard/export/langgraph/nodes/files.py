"""A graph's files. Each run has a folder of them, or each thread if it has one, and reads no other folder."""

import hashlib
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from ....plan.errors import InputError, StepError
from ....plan.files import ID, File, describe_file, is_file
from ....plan.form import InputField
from ....plan.values import Json, quote
from ....runtime.input_files import sent_file, take_files
from ....store.files import write_atomically
from .graph import Invocation

RUN_FILES: ContextVar["FolderFiles"] = ContextVar("files")
"""Those of the run that is under way. The graphs that its steps run share them."""
_LASTS_SECONDS = 24 * 3600


class FolderFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def of_new_run(cls, root: Path, configurable: Mapping[str, Any]) -> "FolderFiles":
        thread = configurable.get("thread_id")
        name = f"run-{uuid4().hex}" if thread is None else hashlib.sha256(str(thread).encode()).hexdigest()[:32]
        return cls(_home(root) / name)

    def read(self, file: File) -> bytes:
        try:
            return (self.folder / file[ID]).read_bytes()
        except FileNotFoundError:
            raise StepError(f"This run was not given the file {quote(file['name'])}.") from None

    def add(self, name: str, data: bytes, media_type: str | None = None) -> File:
        file = describe_file(name, data, media_type)
        if not self.folder.exists():
            self.folder.parents[1].mkdir(mode=0o700, exist_ok=True)
            self._sweep()
        write_atomically(self.folder / file[ID], data)
        return file

    def _sweep(self) -> None:
        """Nothing tells when a caller is done with the files of a run that has no thread."""
        for each in self.folder.parent.glob("run-*"):
            with suppress(OSError):
                if each.stat().st_mtime < time.time() - _LASTS_SECONDS:
                    shutil.rmtree(each)


class GraphFiles:
    """The service that gives each call its folder, and puts the files among its inputs there."""

    def __init__(self, root: Path, form: Mapping[str, InputField] | None = None) -> None:
        self._root, self._form = root, form or {}

    def __call__(self, call: Invocation) -> None:
        outer, settings = RUN_FILES.get(None), call.settings or (call.graph.config or {}).get("configurable", {})
        files = outer or FolderFiles.of_new_run(self._root, settings)
        call.context, call.is_inner = partial(using, files), outer is not None
        if isinstance(call.input, dict) and not call.is_inner:  # what a step passes gives the run no further file
            call.input = _with_files(self._root, call.graph.builder.inputs, self._form, call.input, files)

    def read_file(self, file: Json) -> bytes:
        return _read_any(self._root, file)


@contextmanager
def using(files: FolderFiles) -> Iterator[None]:
    token = RUN_FILES.set(files)
    try:
        yield
    finally:
        RUN_FILES.reset(token)


def _with_files(
    root: Path,
    declared: Mapping[str, Json],
    form: Mapping[str, InputField],
    given: Mapping[str, Json],
    files: FolderFiles,
) -> dict[str, Json]:
    """The inputs with their files as values, each in the run's folder."""

    def sent(name: str, value: Json) -> Json:
        if isinstance(value, list):
            return [sent(name, each) for each in value]
        return sent_file(name, value) if isinstance(value, dict) and not is_file(value) else value

    wanted = {name: sent(name, value) for name, value in given.items() if name in form and form[name].takes_files}
    inputs, taken = take_files(declared, form, {**given, **wanted}, root / "docs", files.add)
    for file in (each for each in taken if not (files.folder / each[ID]).exists()):
        files.add(file["name"], _read_any(root, file))
    return inputs


def _read_any(root: Path, file: Json) -> bytes:
    for path in _home(root).glob(f"*/{file[ID]}") if is_file(file) else ():
        return path.read_bytes()
    raise InputError(f"{quote(file)} is no file that this graph still has.")


def _home(root: Path) -> Path:
    return root / ".planboard" / "files"
