"""The planner at work on a task, away from the page's thread."""

import asyncio
import json
import logging
from contextlib import suppress

from ..formats import planfile
from ..plan.errors import PlanboardError, StorageError
from ..plan.model import Document
from ..plan.values import as_text
from ..planner import make_plan
from ..store.files import write_atomically
from ..store.plans import PlanStore
from ..tools.context import Exchange
from ..tools.loop import submit
from ..tools.toolbox import Toolbox

_log = logging.getLogger(__name__)
_THINKING_SHOWN = 300


class PlanningJob:
    """It saves the plan itself, so that closing the tab loses nothing that was paid for."""

    def __init__(
        self,
        toolbox: Toolbox,
        store: PlanStore,
        task: str,
        routed: bool = False,
        tools: list[str] | None = None,
        model: str | None = None,
    ) -> None:
        self.task, self.routed, self.tools, self.model = task, routed, tools, model
        self.draft: Document = {}
        self.thinking = ""
        """The end of the model's reasoning so far."""
        self.saved_as: str | None = None
        self.error: str | None = None
        self._future = submit(self._write(toolbox, store))

    def stop(self) -> None:
        if self._future.cancel():
            self.error = "Planning was stopped."

    async def _write(self, toolbox: Toolbox, store: PlanStore) -> None:
        try:
            planned = await make_plan(
                self.task,
                toolbox,
                routed=self.routed,
                tools=self.tools,
                model=self.model,
                on_draft=self._take_draft,
                on_thinking=self._take_thinking,
            )
            self.draft = planned.document
            if not planned.document.get("steps"):
                self.error = "The model's reply holds no steps. Try again, or reword the task."
                return
            title = as_text(planned.document.get("name") or self.task)
            exchanges = toolbox.redact(planned.exchanges)
            self.saved_as = await asyncio.to_thread(_save, store, title, planned.document, exchanges)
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
