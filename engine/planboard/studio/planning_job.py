"""The planner at work on a task, away from the page's thread."""

import asyncio
import json
import logging
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from uuid import uuid4

from ..formats import planfile
from ..plan.errors import PlanboardError, StorageError
from ..plan.model import Document
from ..plan.values import as_text
from ..planner import make_plan
from ..store.files import write_atomically
from ..store.plans import PlanStore
from ..store.tasks import TaskStore, TypedTask
from ..tools.context import Exchange
from ..tools.loop import submit
from ..tools.toolbox import Toolbox

_log = logging.getLogger(__name__)
_THINKING_SHOWN = 300


class PlanningJob:
    """Plans one task and saves the plan, so that closing the tab loses nothing that was paid for."""

    def __init__(self, task: TypedTask, tasks: TaskStore) -> None:
        self.id = uuid4().hex
        self.task = task
        self.draft: Document = {}
        self.thinking = ""
        """The end of the model's reasoning so far."""
        self.saved_as: str | None = None
        self.error: str | None = None
        self._tasks = tasks
        self._future: Future[None] | None = None

    def start(self, toolbox: Toolbox, store: PlanStore) -> None:
        self._tasks.keep(self.task)
        self._future = submit(self._write(toolbox, store))

    def reword(self, text: str) -> None:
        self.task = replace(self.task, text=text)
        self._tasks.keep(self.task)

    def stop(self) -> None:
        if self._future and self._future.cancel():
            self.error = "Planning was stopped."

    async def _write(self, toolbox: Toolbox, store: PlanStore) -> None:
        try:
            planned = await make_plan(
                self.task.text,
                toolbox,
                routed=self.task.routed,
                tools=self.task.tools,
                model=self.task.model,
                on_draft=self._take_draft,
                on_thinking=self._take_thinking,
            )
            self.draft = planned.document
            if not planned.document.get("steps"):
                self.error = f"{planned.problems[0].message} Try again, or reword the task."
                return
            title = as_text(planned.document.get("name") or self.task.text)
            exchanges = toolbox.redact(planned.exchanges)
            self.saved_as = await asyncio.to_thread(_save, store, title, planned.document, exchanges)
            self._tasks.drop(self.task)
        except PlanboardError as error:
            self.error = str(error)
        except Exception:
            _log.exception("Planning failed")
            self.error = "Planning failed through an internal error. The server's log has the details."

    def _take_draft(self, draft: Document) -> None:
        self.draft, self.thinking = draft, "" if draft else self.thinking

    def _take_thinking(self, thinking: str) -> None:
        self.thinking = thinking[-_THINKING_SHOWN:]


def uncounted_planning(store: PlanStore, name: str) -> list[Exchange]:
    """The planner's requests for this plan, if no run has counted them yet."""
    with suppress(OSError, ValueError):
        return list(json.loads(store.planning_path(name).read_bytes()))
    return []


def _save(store: PlanStore, title: str, document: Document, exchanges: list[Exchange]) -> str:
    name = store.create(title, planfile.write(document)).name
    with suppress(OSError, StorageError):  # the plan is saved, and must open
        write_atomically(store.planning_path(name), json.dumps(exchanges).encode())
    return name
