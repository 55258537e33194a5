"""Putting an export on disk, without losing what someone has changed there."""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ..plan.errors import InputError, StorageError
from ..store.files import write_atomically, writing

MANIFEST = ".exported.json"
_NAMED = 5


def save_folder(files: Mapping[str, bytes], folder: Path, *, force: bool = False) -> None:
    """Files of an earlier export are replaced or removed if they are as it left them. Others are never removed."""
    try:
        known = _earlier(folder)
        found = {name: _digest((folder / name).read_bytes()) for name in {*files, *known} if (folder / name).exists()}
        edited = [name for name in files if found.get(name) not in (None, known.get(name), _digest(files[name]))]
        if edited and not force:
            more = f" and {len(edited) - _NAMED} more" if len(edited) > _NAMED else ""
            raise InputError(
                f"{folder} holds changes that exporting would overwrite, in {', '.join(edited[:_NAMED])}{more}. "
                "Choose another folder, or add --force."
            )
        for name in known.keys() - files.keys():
            if found.get(name) == known[name]:
                (folder / name).unlink()
        for name, data in _with_manifest(files).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
    except OSError as error:
        raise StorageError(f"{error.filename or folder} cannot be written: {error.strerror}.") from error


def save_file(text: str, path: Path, *, force: bool = False, replaces: bytes | None = None) -> None:
    """A file that holds `replaces` is an earlier one of the same kind, and needs no `force`."""
    with writing(path):
        held = path.read_bytes() if path.is_file() and not force else b""
        if held not in (b"", text.encode()) and not (replaces and replaces in held):
            raise InputError(f"{path} exists, with other content. Choose another name, or add --force.")
        write_atomically(path, text.encode())


def zipped(files: Mapping[str, bytes], folder: str) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in _with_manifest(files).items():
            archive.writestr(f"{folder}/{name}", content)
    return data.getvalue()


def _with_manifest(files: Mapping[str, bytes]) -> dict[str, bytes]:
    digests = {name: _digest(data) for name, data in files.items()}
    return {**files, MANIFEST: f"{json.dumps(digests, indent=2)}\n".encode()}


def _earlier(folder: Path) -> dict[str, str]:
    """What an earlier export wrote there."""
    with suppress(FileNotFoundError, ValueError, AttributeError):
        listed = json.loads((folder / MANIFEST).read_bytes()).items()
        return {name: digest for name, digest in listed if (folder / name).resolve().is_relative_to(folder.resolve())}
    return {}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
