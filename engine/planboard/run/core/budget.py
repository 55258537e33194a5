"""Keeping a run within its budget."""

from typing import Any

from ...tools.services.metering import Budget, Meter, OverBudget, Spending
from .context import Job
from .recorder import Recorder


class BudgetKeeper:
    """Holds the jobs whose request was refused until the run stops, so that no step fails for it."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._refused: dict[Job[Any], str] = {}
        run = recorder.run
        stored = run.state.get("spent")
        self.meter = Meter(run.state.get("budget") or {}, stored or Spending(tokens=0, cost=0.0, unknown=[]))
        if stored is None:
            for each in [*run.setup["planning"], *run.records.values()]:
                if usage := each["usage"]:
                    self.meter.count(usage)

    @property
    def reason(self) -> str | None:
        """Why the run must stop."""
        return next(iter(self._refused.values()), None)

    def hold(self, job: Job[Any], refusal: OverBudget) -> None:
        self._refused[job] = str(refusal)

    def resume(self, changes: Budget) -> None:
        """Whoever resumes a run accepts that what is unknown so far is not counted."""
        self.meter.spent = self.meter.spent | {"unknown": []}
        if changes:
            self.meter.budget = self.meter.budget | changes
            self._recorder.note_run(budget=self.meter.budget)

    def catch_up(self) -> None:
        """End the held jobs that have been cancelled, and note what is spent."""
        for job in [each for each in self._refused if each.is_cancelled]:
            del self._refused[job]
            job.then(None)
        if self.meter.budget and (spent := self.meter.spent) != self._recorder.run.state.get("spent"):
            self._recorder.note_run(spent=spent)
