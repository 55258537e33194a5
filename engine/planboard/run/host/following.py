"""Following a run, step by step, until it ends, waits or is paused."""

from collections.abc import Iterator

from ..model.records import Run, StepRecord
from .runner import Runner

_ENDED = ("done", "failed", "skipped", "blocked")
_POLL_SECONDS = 0.1


def ended_steps(runner: Runner, run_id: str, after: int = 0) -> Iterator[tuple[str, StepRecord]]:
    """The path and record of each step that ends after event `after`, until the run ends, waits or is paused."""
    run, has_settled = Run(run_id, runner.setup(run_id)), False
    while not has_settled:
        has_settled = runner.settles(run_id, within=_POLL_SECONDS)
        for event in runner.events(run_id, run.seq):
            run.apply(event)
            if event["seq"] > after and event["type"] == "step" and event.get("status") in _ENDED:
                yield event["id"], run.record((event["id"], event["lap"])).copy()
