"""From a task to a plan that awaits review."""

from collections import deque
from typing import Literal

from typing_extensions import TypedDict

from ..plan.errors import InputError
from ..store.tasks import TaskStore, TypedTask
from .planning_job import PlanningJob
from .state import Handler, Part, Studio

_recent: deque[PlanningJob] = deque(maxlen=100)
"""A page that is loaded anew finds its job here."""


class PlanningView(TypedDict):
    task: str
    status: Literal["writing", "review", "failed"]
    error: str | None
    thinking: str


def plan_task(
    studio: Studio, task: str, routed: bool = False, tools: list[str] | None = None, model: str | None = None
) -> None:
    studio.close()
    studio.planning = PlanningJob(TypedTask(task, routed, tools, model), _tasks(studio))
    studio.planning.start(studio.runner.toolbox, studio.store)
    _recent.append(studio.planning)


def resume_planning(studio: Studio, job_id: str) -> None:
    """Show that job again. After a restart, only the task is left of it."""
    if studio.planning and studio.planning.id == job_id:
        return
    job = next((each for each in list(_recent) if each.id == job_id), None)
    if job is None:
        job = PlanningJob(_tasks(studio).read(), _tasks(studio))
        job.id, job.error = job_id, "Planning was interrupted."
    if job.saved_as:
        studio.open_plan(studio.store.renamed_to(job.saved_as) or job.saved_as)
    else:
        studio.close()
        studio.planning = job


def _tasks(studio: Studio) -> TaskStore:
    return TaskStore(studio.runner.workspace, studio.person)


def is_writing(studio: Studio) -> bool:
    return studio.planning is not None and studio.editor is None and studio.planning.error is None


def _plan_again(studio: Studio, task: str) -> None:
    if not task.strip():
        raise InputError("The task is empty. Say what the plan should do.")
    if job := studio.planning:
        job.stop()
        plan_task(studio, task, job.task.routed, job.task.tools, job.task.model)


def _keep_task(studio: Studio, task: str) -> None:
    if studio.planning and studio.planning.error:
        studio.planning.reword(task)


def _stop_planning(studio: Studio) -> None:
    if studio.planning:
        studio.planning.stop()


def _progress(studio: Studio) -> PlanningView | None:
    if (job := studio.planning) is None:
        return None
    return PlanningView(
        task=job.task.text,
        status="review" if studio.editor else "failed" if job.error else "writing",
        error=job.error,
        thinking="" if studio.editor or job.error else job.thinking,
    )


INTENTIONS: dict[str, Handler] = {"plan_again": _plan_again, "keep_task": _keep_task, "stop_planning": _stop_planning}
PARTS = {"planning": Part(_progress)}
