"""Searching a workspace's `docs/`, whose index is on disk, or a run's files, whose index is only in memory."""

import asyncio
import hashlib
import os
import sqlite3
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeVar

from ...formats.documents.model import Content
from ...plan.errors import InputError, StepError
from ...plan.values import Json
from ...store.tables.common import Settings
from ...store.tables.embedding import EmbeddingTables
from ...store.workspace import Workspace
from ..context import CallContext
from ..services.service import Service
from ..threads import on_thread
from .embeddings import Embedder
from .folder import Listed, list_documents
from .index import FORMAT, FileState, FoundPassage, Index, Meaning
from .parsers import AT_ONCE, PassingFailure, parsers
from .passages import PASSAGE_LENGTH
from .sources import distinct_names, listed_sources, load_source

T = TypeVar("T")

_SAVE_SECONDS = 1.0
_SAVE_BYTES = 2_000_000
_RETRY_SECONDS = 3_600
_KEPT_SETS = 8
_NAMED = 5
_AGAIN = "again at "
"""With a time, the stamp of a file whose failure may pass. No process reads it again before then."""


@dataclass(frozen=True)
class Retrieved:
    hits: list[FoundPassage]
    files: list[FileState]
    """Each file that was to be searched."""

    @property
    def lacking(self) -> str:
        """The files that were not read in full, each with its reason."""
        reasons = [
            f"{each.name}: {each.error or ' '.join(each.gaps)}" for each in self.files if each.error or each.gaps
        ]
        more = f" And {len(reasons) - _NAMED:,} more." * (len(reasons) > _NAMED)
        return " ".join(" ".join(reasons[:_NAMED]).split()) + more


class Library(Service):
    settings: Settings[EmbeddingTables]

    def __init__(self, settings: Settings[EmbeddingTables]) -> None:
        super().__init__(settings)
        self._workspace = Workspace(settings.root)
        self._path = self._workspace.state / f"documents-{FORMAT}.sqlite"
        self._index: tuple[int | None, Index] | None = None
        self._of_files: OrderedDict[tuple[tuple[str, str], ...], Index] = OrderedDict()

    @cached_property
    def embedder(self) -> Embedder | None:
        model = self.settings.tables.embedding
        return Embedder(self.settings, model) if model else None

    async def search_docs(self, query: str, limit: int, context: CallContext) -> Retrieved:
        async def search(index: Index) -> Retrieved:
            return await self._search(index, await self._refresh(index, context), query, limit, context)

        return await self._with_index(search)

    async def refresh(self, context: CallContext) -> list[FileState]:
        """Read what has changed in `docs/`. Nothing is sent to the embedding model until a search."""
        return await self._with_index(lambda index: self._refresh(index, context))

    async def search_files(self, files: Json, query: str, limit: int, context: CallContext) -> Retrieved:
        def load() -> dict[tuple[str, str], bytes]:
            """Even if they are indexed: only a run that holds a file may search it."""
            loaded = (load_source(each, self.settings.root, context) for each in listed_sources(files))
            return {(name, hashlib.sha256(data).hexdigest()): data for name, data in loaded}

        contents = await on_thread(load)
        if (index := self._of_files.get(key := tuple(contents))) is None:
            read = [
                await self._read(FileState(called, digest=digest), name, contents[name, digest], context)
                for (name, digest), called in distinct_names(contents).items()
            ]
            await on_thread(partial((index := Index()).put, read))
            if not any(state.stamp.startswith(_AGAIN) for state, _ in read):
                self._of_files[key] = index
        while len(self._of_files) > _KEPT_SETS:
            self._of_files.popitem(last=False)
        return await self._search(index, list((await on_thread(index.states)).values()), query, limit, context)

    async def _with_index(self, work: Callable[[Index], Awaitable[T]]) -> T:
        """The index is only a copy of `docs/`, so one that is damaged is built again."""
        try:
            try:
                return await work(await on_thread(self._open))
            except sqlite3.DatabaseError as error:
                if not error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                    raise
            self._index = None
            await on_thread(partial(self._path.unlink, missing_ok=True))
            return await work(await on_thread(self._open))
        except sqlite3.DatabaseError as error:
            raise StepError(f"The index of docs/, {self._path}, cannot be used: {error}.") from error

    def _open(self) -> Index:
        """Anew if the file was deleted or replaced. In a folder that cannot be written to, it is kept in memory."""
        if self._index is None or self._index[0] != self._identity():
            with suppress(OSError):
                self._workspace.state.mkdir(mode=0o700, exist_ok=True)
            is_writable = os.access(self._workspace.state, os.W_OK)
            index = Index(self._path if is_writable else None)
            self._index = self._identity(), index
        return self._index[1]

    def _identity(self) -> int | None:
        return self._path.stat().st_ino if os.access(self._path, os.F_OK) else None

    def _alone_with(self, index: Index, context: CallContext) -> AbstractAsyncContextManager[None]:
        """Searches that start together do the work once. A run's files do not wait for `docs/`."""
        return self.turn("docs" if self._index and index is self._index[1] else "files", 1, context)

    async def _refresh(self, index: Index, context: CallContext) -> list[FileState]:
        async with self._alone_with(index, context):
            listed, known = await on_thread(lambda: (list_documents(self._workspace.docs), index.states()))
            stale = [
                each for each in listed if not each.stamp or each.stamp != known.get(each.name, FileState("")).stamp
            ]
            gone = known.keys() - {each.name for each in listed}
            if stale:
                await self._update(index, stale, known, context)
            if gone:  # afterwards, so that a file that was moved keeps its vectors
                await on_thread(lambda: index.remove(gone))
            return list((await on_thread(index.states) if stale or gone else known).values())

    async def _update(
        self, index: Index, stale: list[Listed], known: dict[str, FileState], context: CallContext
    ) -> None:
        """What has been read is saved as it goes, so a run that is stopped does not lose it."""
        waiting, touched = iter(stale), list[FileState]()

        async def work() -> None:
            read, size, since = list[tuple[FileState, Content | None]](), 0, time.monotonic()
            for file in waiting:
                state, data = await on_thread(partial(_look_at, file))
                if (old := known.get(file.name)) and _still_holds(old, state):
                    touched.extend([state] * (old.stamp != state.stamp and not old.stamp.startswith(_AGAIN)))
                    continue
                read.append((state, None) if state.error else await self._read(state, file.name, data, context))
                if (size := size + len(data)) > _SAVE_BYTES or time.monotonic() - since > _SAVE_SECONDS:
                    await on_thread(partial(index.put, read))
                    read, size, since = [], 0, time.monotonic()
                    context.on_progress()
            if read:
                await on_thread(partial(index.put, read))

        await _together(work, AT_ONCE)
        if touched:
            await on_thread(lambda: index.restamp(touched))

    async def _read(
        self, state: FileState, name: str, data: bytes, context: CallContext
    ) -> tuple[FileState, Content | None]:
        try:
            return state, await parsers().read(name, data, context)
        except PassingFailure as error:
            return replace(state, error=str(error), stamp=f"{_AGAIN}{time.time() + _RETRY_SECONDS}"), None
        except InputError as error:
            return replace(state, error=str(error)), None

    async def _search(
        self, index: Index, files: list[FileState], query: str, limit: int, context: CallContext
    ) -> Retrieved:
        meaning = None
        if self.embedder and any(each.passages for each in files):
            self.secrets.refuse(query, "The query")
            (vector,) = await self.embedder.embed([query[:PASSAGE_LENGTH]], context)
            meaning = Meaning(self.embedder.identity(len(vector)), vector, self.embedder.model.min_similarity)
            await self._embed(index, self.embedder, meaning, context)
        return Retrieved(await on_thread(lambda: index.search(query, limit, meaning)), files)

    async def _embed(self, index: Index, embedder: Embedder, query: Meaning, context: CallContext) -> None:
        """Each reply is saved as it comes, so a failure costs only the requests that were under way."""

        async def work() -> None:
            for batch in batches:
                if texts := await on_thread(partial(index.texts_to_embed, query.model, batch)):
                    vectors = await embedder.embed(list(texts.values()), context)
                    if vectors.shape[1] != len(query.vector):
                        raise StepError("The embedding model failed. Its vectors differ in length.")
                    rows = [(digest, vector.tobytes()) for digest, vector in zip(texts, vectors, strict=True)]
                    await on_thread(partial(index.add_vectors, query.model, rows))

        async with self._alone_with(index, context):
            missing, size = await on_thread(lambda: index.unembedded(query.model)), embedder.model.batch
            batches = (missing[at : at + size] for at in range(0, len(missing), size))
            await _together(work, embedder.at_once)


def _still_holds(old: FileState, now: FileState) -> bool:
    is_due = old.stamp.startswith(_AGAIN) and time.time() > float(old.stamp.removeprefix(_AGAIN))
    return not is_due and old.digest == now.digest and now.error in (None, old.error)


def _look_at(file: Listed) -> tuple[FileState, bytes]:
    try:
        data = file.read()
    except InputError as error:
        return FileState(file.name, error=str(error)), b""
    return FileState(file.name, file.stamp, hashlib.sha256(data).hexdigest()), data


async def _together(work: Callable[[], Awaitable[None]], count: int) -> None:
    """The first failure stops the others, and is raised as it is."""
    tasks = [asyncio.ensure_future(work()) for _ in range(count)]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
