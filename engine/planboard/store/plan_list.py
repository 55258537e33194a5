"""The files of `plans/` as they are now. A process reads each version of a file once, and checks it once."""

import os
import time
from collections import Counter
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Generic, TypeAlias, TypeVar

from ..formats import planfile
from ..formats.opening import read_text
from ..plan.errors import InputError
from ..plan.model import Plan
from ..plan.read import read_plan
from ..plan.signature import Catalog
from .plan_names import SUFFIXES, can_name_a_plan, folded

T = TypeVar("T")

_SECOND = 1_000_000_000
_TICK = _SECOND // 10
_LONG_TICK = 3 * _SECOND
"""Some file systems keep times in whole seconds, and FAT in even ones."""

_Stamp: TypeAlias = tuple[int, int, int, int]


class ListedPlan:
    """One version of a plan's file. Its properties raise InputError if the file cannot be read."""

    def __init__(self, name: str, file: str, modified: float = 0) -> None:
        self.name, self.file, self.modified = name, file, modified

    @cached_property
    def text(self) -> str:
        try:
            return read_text(self.file)
        except InputError as error:
            raise InputError(f"{Path(self.file).name} cannot be opened. {error}") from error

    @cached_property
    def plan(self) -> Plan:
        """Unchecked, and as far as it is a plan file."""
        return read_plan(planfile.read(self.text).document)[0]


class PlanList:
    """It costs one `stat` for each file. A watcher would cost none, but tells of a change only some time after it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._named: tuple[list[str], dict[str, str]] = [], {}
        self._known: dict[str, tuple[_Stamp, ListedPlan]] = {}

    def files(self, path_of: Callable[[str], Path]) -> dict[str, str]:
        """The file of each plan, in the order of their names. `path_of` decides between files of one stem."""
        try:
            with os.scandir(self._folder) as entries:
                found = [each.name for each in entries if each.name.endswith(SUFFIXES) and _is_file(each)]
        except OSError:
            return {}
        if (named := self._named)[0] != found:
            files = [file for file in map(self._folder.joinpath, found) if can_name_a_plan(file.stem)]
            stems = Counter(folded(file.stem) for file in files)
            names = {
                file.stem if stems[folded(file.stem)] == 1 or path_of(file.stem) == file else file.name: str(file)
                for file in files
            }
            named = self._named = found, {name: names[name] for name in sorted(names, key=folded)}
        return named[1]

    def plans(self, path_of: Callable[[str], Path]) -> list[ListedPlan]:
        now, known, settled, listed = time.time_ns(), self._known, {}, []
        for name, file in self.files(path_of).items():
            try:
                stat = os.stat(file)
            except OSError:  # it has just gone
                continue
            stamp = stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino
            if (entry := known.get(name)) is None or entry[0] != stamp or entry[1].file != file:
                entry = stamp, ListedPlan(name, file, stat.st_mtime)
                if any(_is_recent(changed, now) for changed in stamp[:2]):
                    listed.append(entry[1])
                    continue
            settled[name] = entry
            listed.append(entry[1])
        self._known = settled
        return listed


list_of = cache(PlanList)
"""This process's one list of a folder."""


def _is_file(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_file()
    except OSError:  # a link that leads in a circle
        return False


def _is_recent(changed: int, now: int) -> bool:
    """Whether the file could change once more within the same tick of the clock, which its stamp would not show."""
    return abs(now - changed) < (_TICK if changed % _SECOND else _LONG_TICK)


class PlanChecks(Generic[T]):
    """Keeps what `check` makes of each plan's name and text, until that text or the tools change."""

    def __init__(self, check: Callable[[str, str, Catalog], T]) -> None:
        self._check = check
        self._kept: tuple[Catalog, object, dict[str, tuple[str, T]]] | None = None

    def under(self, catalog: Catalog, settings: object = None) -> Callable[[str, str], T]:
        """`settings` is whatever else the check depends on."""
        others = catalog.faults(), settings
        # A catalog loads a graph or a server as it is asked, so the kept one is compared as the checks have left it.
        if (kept := self._kept) is None or list(kept[0]) != list(catalog) or kept[1] != others:
            kept = self._kept = catalog, others, {}
        used, _, results = kept

        def checked(name: str, text: str) -> T:
            if (result := results.get(name)) is None or result[0] != text:
                result = results[name] = text, self._check(name, text, used)
            return result[1]

        return checked
