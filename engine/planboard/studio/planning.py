"""From a task to a plan that awaits review."""

from typing import Literal

from typing_extensions import TypedDict

from ..plan.errors import InputError
from .planning_job import PlanningJob
from .state import Handler, Part, Studio


class PlanningView(TypedDict):
    task: str
    status: Literal["writing", "review", "failed"]
    error: str | None
    thinking: str


def plan_task(
    studio: Studio, task: str, routed: bool = False, tools: list[str] | None = None, model: str | None = None
) -> None:
    studio.close()
    studio.planning = PlanningJob(studio.runner.toolbox, studio.store, task, routed, tools, model)


def is_writing(studio: Studio) -> bool:
    return studio.planning is not None and studio.editor is None and studio.planning.error is None


def _plan_again(studio: Studio, task: str) -> None:
    if not task.strip():
        raise InputError("The task is empty. Say what the plan should do.")
    if job := studio.planning:
        job.stop()
        plan_task(studio, task, job.routed, job.tools, job.model)


def _stop_planning(studio: Studio) -> None:
    if studio.planning:
        studio.planning.stop()


def _progress(studio: Studio) -> PlanningView | None:
    if (job := studio.planning) is None:
        return None
    return PlanningView(
        task=job.task,
        status="review" if studio.editor else "failed" if job.error else "writing",
        error=job.error,
        thinking="" if studio.editor or job.error else job.thinking,
    )


INTENTIONS: dict[str, Handler] = {"plan_again": _plan_again, "stop_planning": _stop_planning}
PARTS = {"planning": Part(_progress)}
