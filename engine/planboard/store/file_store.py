"""The content of file values, in the run database so that every worker reaches it.

A file is stored once, and lasts while it has a *holder*: a run, the pins of a plan, or an upload that has not run yet.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..plan.errors import InputError, StepError
from ..plan.files import File, describe_file
from ..plan.values import quote
from .database import Database, Execute, among

UPLOADED = "upload"
"""The holder of a file that waits for its run."""
UPLOAD_SECONDS = 24 * 3600.0


class MissingFile(InputError):
    def __init__(self, name: str) -> None:
        super().__init__(f"The file {quote(name)} is no longer stored. Add it again.")


class FileStore:
    """Its methods trust their caller. What a run or a served caller names goes through `holds` first."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, name: str, data: bytes, media_type: str | None = None, *, holder: str = UPLOADED) -> File:
        """Store a file that lasts for a day, unless a run takes it. Raises InputError if it is too large."""
        file = describe_file(name, data, media_type)
        with self._database.transaction() as execute:
            _put(execute, file["$file"], data)
            execute(
                f"INSERT INTO file_holds VALUES (?, ?, {self._database.now} + ?)"
                " ON CONFLICT (holder, file) DO UPDATE SET expires = excluded.expires",
                [holder, file["$file"], UPLOAD_SECONDS],
            )
        self.sweep()
        return file

    def content(self, file_id: str) -> bytes | None:
        rows = self._database.query("SELECT body FROM file_bodies WHERE file = ?", [file_id])
        return bytes(rows[0]["body"]) if rows else None

    def read(self, file: File) -> bytes:
        if (data := self.content(file["$file"])) is None:
            raise MissingFile(file["name"])
        return data

    def held_by(self, holder: str) -> list[str]:
        """The ids of the files of a run, or of another holder."""
        return [row["file"] for row in self._database.query("SELECT file FROM file_holds WHERE holder = ?", [holder])]

    def holds(self, holder: str, file_id: str) -> bool:
        return bool(self._database.query("SELECT 1 FROM file_holds WHERE holder = ? AND file = ?", [holder, file_id]))

    def is_of_origin(self, origin: str, file_id: str) -> bool:
        """Whether a run of that origin holds the file."""
        sql = "SELECT 1 FROM file_holds JOIN runs ON runs.id = holder WHERE file = ? AND origin = ? LIMIT 1"
        return bool(self._database.query(sql, [file_id, origin]))

    def keep(self, holder: str, file_ids: Iterable[str]) -> None:
        """From now on the holder has just these files, as far as they are stored."""
        wanted, had = set(file_ids), set(self.held_by(holder))
        if wanted != had:
            with self._database.transaction() as execute:
                _hold(execute, holder, wanted - had, {})
                for file_id in sorted(had - wanted):
                    _let_go(execute, file_id, "holder = ?", holder)

    def sweep(self) -> None:
        """Remove the uploads that never ran."""
        is_over = f"expires < {self._database.now}"
        if rows := self._database.query(f"SELECT DISTINCT file FROM file_holds WHERE {is_over} ORDER BY file"):
            with self._database.transaction() as execute:
                for row in rows:
                    _let_go(execute, row["file"], is_over)

    def of_run(self, run_id: str) -> "RunFiles":
        return RunFiles(self, self._database, run_id)


class RunFiles:
    """The files that one run was given or has made. No value, however it came about, reaches any other."""

    def __init__(self, store: FileStore, database: Database, run_id: str) -> None:
        self._store, self._database, self._run_id = store, database, run_id

    def read(self, file: File) -> bytes:
        if not self._store.holds(self._run_id, file["$file"]):
            raise StepError(f"This run was not given the file {quote(file['name'])}.")
        return self._store.read(file)

    def add(self, name: str, data: bytes, media_type: str | None = None) -> File:
        file = describe_file(name, data, media_type)
        with self._database.transaction() as execute:
            # A tool's thread may outlive its run. The update keeps the run from being deleted meanwhile.
            if execute("UPDATE runs SET seq = seq WHERE id = ? RETURNING id", [self._run_id]):
                _hold(execute, self._run_id, [file["$file"]], {file["$file"]: data})
        return file


@dataclass(frozen=True)
class GivenFiles:
    """What a new run holds from its start."""

    files: Sequence[File]
    contents: Mapping[str, bytes]
    """By id, the bytes of those that may not be stored yet."""
    holders: Sequence[str]
    """It holds all that these hold."""

    def give(self, execute: Execute, run_id: str) -> None:
        """The run stands in for the uploads of its files."""
        names = {file["$file"]: file["name"] for file in self.files}
        held = (row for each in self.holders for row in execute("SELECT file FROM file_holds WHERE holder = ?", [each]))
        stored = _hold(execute, run_id, [*names, *(row["file"] for row in held)], self.contents)
        for file_id, name in names.items():
            if file_id not in stored:
                raise MissingFile(name)
            if file_id not in self.contents:
                execute("DELETE FROM file_holds WHERE file = ? AND expires IS NOT NULL", [file_id])


def _hold(execute: Execute, holder: str, file_ids: Iterable[str], contents: Mapping[str, bytes]) -> set[str]:
    """Give the holder those of the files that are stored or in `contents`, and say which they are."""
    stored = {each for each in sorted(set(file_ids)) if _put(execute, each, contents.get(each))}
    for file_id in stored:
        execute("INSERT INTO file_holds VALUES (?, ?, NULL) ON CONFLICT DO NOTHING", [holder, file_id])
    return stored


def release(execute: Execute, *holders: str) -> None:
    theirs = among("holder", holders)
    for row in execute(f"SELECT DISTINCT file FROM file_holds WHERE {theirs} ORDER BY file", holders):
        _let_go(execute, row["file"], theirs, *holders)


def _put(execute: Execute, file_id: str, data: bytes | None) -> bool:
    """Lock the file, and say whether it is stored. With `data` it always is."""
    if data is None:
        return _lock(execute, file_id)
    execute("INSERT INTO files VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET size = excluded.size", [file_id, len(data)])
    if not execute("SELECT 1 FROM file_bodies WHERE file = ?", [file_id]):
        execute("INSERT INTO file_bodies VALUES (?, ?)", [file_id, data])
    return True


def _lock(execute: Execute, file_id: str) -> bool:
    """Whoever changes a file's holders locks its row first, so that no file goes while it gains one."""
    return bool(execute("UPDATE files SET size = size WHERE id = ? RETURNING id", [file_id]))


def _let_go(execute: Execute, file_id: str, holders: str, *values: str) -> None:
    _lock(execute, file_id)
    execute(f"DELETE FROM file_holds WHERE file = ? AND {holders}", [file_id, *values])
    if not execute("SELECT 1 FROM file_holds WHERE file = ? LIMIT 1", [file_id]):
        execute("DELETE FROM file_bodies WHERE file = ?", [file_id])
        execute("DELETE FROM files WHERE id = ?", [file_id])
