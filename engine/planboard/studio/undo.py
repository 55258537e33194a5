"""A plan's undo history. It outlasts its editor, since a reload makes a new one."""

import threading
from collections import OrderedDict, deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

UNDO_STEPS = 1000
_PLANS_KEPT = 8

HistoryKey: TypeAlias = tuple[Path, str | None]
"""The plan's file, and the person."""


@dataclass(frozen=True)
class PlanTexts:
    typed: str
    readable: str
    """The last text that could be read, which the canvas shows."""
    is_from_elsewhere: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class UndoHistory:
    undo: deque[PlanTexts] = field(default_factory=lambda: deque(maxlen=UNDO_STEPS))
    redo: list[PlanTexts] = field(default_factory=list)

    def copy(self) -> "UndoHistory":
        return UndoHistory(self.undo.copy(), self.redo.copy())


_kept: OrderedDict[HistoryKey, tuple[PlanTexts, UndoHistory]] = OrderedDict()
_lock = threading.Lock()


def keep_history(key: HistoryKey, present: PlanTexts, history: UndoHistory) -> None:
    with _lock:
        _kept[key] = present, history.copy()
        _kept.move_to_end(key)
        if len(_kept) > _PLANS_KEPT:
            _kept.popitem(last=False)


def history_up_to(key: HistoryKey, present: PlanTexts) -> UndoHistory:
    """The kept one if it led to this text, and else an empty one."""
    with _lock:
        last, history = _kept.get(key, (None, UndoHistory()))
        return history.copy() if last == present else UndoHistory()
