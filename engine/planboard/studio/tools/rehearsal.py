"""The tools as they would be after a change, loaded from a copy of their folder that no run uses."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ...store.files import storage_errors
from ...store.settings import Tables
from ...store.workspace import Workspace
from ...tools.host.files import HostedFiles
from ...tools.toolkit import Toolkit


@dataclass(frozen=True)
class _WithOtherTools(Workspace):
    folder: Path

    @property
    def tools(self) -> Path:
        return self.folder


@contextmanager
def rehearsal(workspace: Workspace, changes: Mapping[str, bytes | None]) -> Iterator[Toolkit[Tables]]:
    """`changes` has the new content of each file that differs, or None for one that is gone."""
    with (
        storage_errors("The tools cannot be loaded for a check"),
        # Beside tools/, so that a path from `__file__` leads to the same places.
        tempfile.TemporaryDirectory(prefix=".tools-", dir=workspace.root, ignore_cleanup_errors=True) as name,
    ):
        _fill(Path(name), workspace.tools, changes)
        with closing(Toolkit(_WithOtherTools(workspace.root, Path(name)), Tables, files=HostedFiles)) as toolkit:
            yield toolkit


def _fill(copy: Path, folder: Path, changes: Mapping[str, bytes | None]) -> None:
    (copy / ".gitignore").write_text("*\n", encoding="utf-8")  # in case a crash leaves the copy behind
    for entry in folder.glob("*"):
        if entry.name in changes or entry.name == "__pycache__":
            continue
        with suppress(OSError):  # what is missing shows as the error of the file that needs it
            if entry.suffix == ".py" and entry.is_file():
                shutil.copyfile(entry, copy / entry.name)
            else:
                (copy / entry.name).symlink_to(entry, entry.is_dir())
    for name, data in changes.items():
        if data is not None:
            (copy / name).write_bytes(data)
