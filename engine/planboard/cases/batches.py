"""A plan's batches: starting one, which then goes on in threads of its own, and finding the earlier ones."""

import json
import logging
import os
import re
import shutil
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property, lru_cache, partial
from pathlib import Path

from filelock import BaseFileLock, FileLock

from ..plan import limits
from ..plan.check import check
from ..plan.errors import InputError, PlanboardError, StepError, StorageError
from ..plan.model import Document
from ..plan.problems import refuse_errors
from ..plan.signature import Catalog
from ..plan.values import Json, quote
from ..run.host.inner_plans import InnerPlans
from ..run.host.runner import Runner
from ..store.files import write_atomically
from ..store.journal import UnknownRun
from ..store.plans import PlanStore
from ..tools.services.models import Models, spellings
from .batch import END, ID_FORMAT, LOCK, OUTCOMES, SETUP, STOP, USED, Batch
from .model import Case, digest
from .outcome import CaseOutcome, judge_case, of_turns, start_after, start_case, unjudged
from .turns import MOST_TURNS
from .used import Used
from .variants import AS_IT_STANDS, ModelSteps, Side

AT_ONCE = 8
_STOP_NOTICED_WITHIN = 0.1
_ID = re.compile(r"[0-9]{8}-[0-9]{6}-[0-9]{6}")

_log = logging.getLogger(__name__)
_followed = lru_cache(maxsize=16)(Batch)
"""A page asks for the same batch again and again, and should not read all of it each time."""


class Batches:
    def __init__(self, runner: Runner, name: str, file: Path | None = None) -> None:
        """`name` is the plan's. A `file` outside `plans/` has batches of its own, whatever its name."""
        self._runner = runner
        self._name = name
        store = PlanStore(runner.workspace)
        if file and not (store.exists(name) and store.path(name).resolve() == file.resolve()):
            self._folder = runner.workspace.state / "batches" / digest(str(file.resolve()))
        else:
            self._folder = store.batches_path(name)

    def ids(self) -> list[str]:
        """Newest first. Pages poll this, and pathlib would take several times as long over thousands."""
        names = filter(_ID.fullmatch, os.listdir(self._folder) if self._folder.is_dir() else ())
        return sorted((name for name in names if os.path.exists(f"{self._folder}/{name}/{SETUP}")), reverse=True)

    def all(self) -> list[Batch]:
        return [Batch(self._folder / each) for each in self.ids()]

    def get(self, batch_id: str) -> Batch:
        if _ID.fullmatch(batch_id) and (self._folder / batch_id / SETUP).exists():
            return _followed(self._folder / batch_id)
        raise InputError(f"{quote(self._name)} has no batch {quote(batch_id)}.")

    def latest(self) -> Batch | None:
        """The last one of the plan as it stood, with its own models."""
        return next((each for each in map(self.get, self.ids()) if each.variant == AS_IT_STANDS), None)

    def before(self, batch: Batch) -> Batch | None:
        """The last one under the same model and version that ran to its end before this one began."""
        earlier = (self.get(each) for each in self.ids() if each < batch.id)
        return next((each for each in earlier if each.status == "done" and each.variant == batch.variant), None)

    def start(self, document: Document, cases: Sequence[Case], *, at_once: int = AT_ONCE) -> Batch:
        """Returns at once. Raises InputError if the plan has an error, but not for one case's."""
        return self.start_sides([Side(AS_IT_STANDS, document, cases)], at_once=at_once)[0]

    def start_sides(self, sides: Sequence[Side], *, at_once: int = AT_ONCE) -> list[Batch]:
        """As `start`, with a batch for each side. They run in turn, so neither slows the other, and stop as one."""
        if not 1 <= at_once <= limits.CASES_AT_ONCE:
            raise InputError(f"Between 1 and {limits.CASES_AT_ONCE} cases can run at once, not {at_once}.")
        sides = list(map(self._checked, sides))
        if len({side.variant for side in sides}) < len(sides):
            raise InputError("The two sides are the same. Choose another model or another version for one of them.")
        batches: list[Batch] = []
        locks, overs = [], [threading.Event() for _ in sides]
        for side in sides:
            folder = self._folder / datetime.now(UTC).strftime(ID_FORMAT)
            setup = {
                "name": self._name,
                "plan": side.document,
                "cases": [case.name for case in side.cases],
                "variant": vars(side.variant),
                "beside": batches[0].id if batches else None,
            }
            locks.append(lock := FileLock(folder / LOCK, thread_local=False))
            try:
                folder.mkdir(parents=True)
                lock.acquire()
                write_atomically(folder / SETUP, _line(self._runner.toolbox.redact(setup)))
            except OSError as error:
                raise StorageError(f"{folder} cannot be written: {error.strerror}.") from error
            batches.append(Batch(folder))

        def run() -> None:
            for side, batch, lock, over in zip(sides, batches, locks, overs, strict=True):
                _Work(self._runner, batch, side, [each.folder / STOP for each in batches]).run(at_once, lock, over)

        threading.Thread(target=run, name=f"batch-{batches[0].id}", daemon=True).start()
        return [Batch(each.folder, over) for each, over in zip(batches, overs, strict=True)]

    def _checked(self, side: Side) -> Side:
        """With its model by the workspace's own name for it."""
        toolbox, model = self._runner.toolbox, side.variant.model
        if not side.cases:
            raise InputError("There are no cases to run.")
        refuse_errors(check(side.document, toolbox.catalog()))
        if model is None:
            return side
        try:
            Models(toolbox.settings).choose(model)
        except StepError as error:
            raise InputError(str(error)) from error
        own = spellings(toolbox.settings.models).get(model.strip().casefold(), next(iter(toolbox.settings.models)))
        return replace(side, variant=replace(side.variant, model=own))

    def require_ended(self) -> None:
        """Batches move with a plan that is renamed or deleted, which one that is being written cannot."""
        if any(batch.is_active for batch in self.all()):
            raise InputError("This plan's cases are running. Stop them, or wait until they have ended.")

    def delete(self, batch: Batch) -> None:
        """Delete it with its runs."""
        if batch.is_active:
            raise InputError("The batch is running. Stop it before you delete it.")
        for run in self._runner.runs(batch=batch.id, origin="case", limit=limits.CASES * MOST_TURNS):
            with suppress(UnknownRun):
                self._runner.delete(run.run)
        shutil.rmtree(batch.folder, ignore_errors=True)


class _Work:
    def __init__(self, runner: Runner, batch: Batch, side: Side, stops: list[Path]) -> None:
        self._runner = runner
        self._batch = batch
        self._document = side.document
        self._variant = side.variant
        self._stops = stops
        self._waiting = deque(enumerate(side.cases))
        self._writing = threading.Lock()
        self._error: str | None = None
        self._used = Used()

    def run(self, at_once: int, lock: BaseFileLock, over: threading.Event) -> None:
        began = time.time()
        try:
            workers = [threading.Thread(target=self._take_cases, daemon=True) for _ in range(at_once)]
            for worker in workers:
                worker.start()
            for worker in workers:
                worker.join()
            tally = self._batch.tally
            status = "interrupted" if self._error else "stopped" if tally.not_run else "done"
            end = {"status": status, "error": self._error, "began": began, "ended": time.time(), "tally": tally}
            write_atomically(self._batch.folder / USED, _line(self._runner.toolbox.redact(vars(self._used))))
            write_atomically(self._batch.folder / END, _line(end))
        except Exception:  # another side may be still to run, and is waited for
            _log.exception("The end of batch %s could not be stored", self._batch.id)
        finally:
            lock.release()
            over.set()

    @cached_property
    def _catalog(self) -> Catalog:
        return self._runner.toolbox.catalog()

    @cached_property
    def _model_steps(self) -> ModelSteps:
        return ModelSteps(self._batch.plan, self._catalog, InnerPlans(self._runner.toolbox).plan_of)

    @property
    def _must_stop(self) -> bool:
        return self._error is not None or any(each.exists() for each in self._stops)

    def _take_cases(self) -> None:
        while not self._must_stop:
            try:
                index, case = self._waiting.popleft()
            except IndexError:
                return
            try:
                line = _line(self._runner.toolbox.redact(vars(self._try(index, case))))
                with self._writing, (self._batch.folder / OUTCOMES).open("ab") as file:
                    file.write(line)
            except (OSError, StorageError) as error:
                self._error = str(error)

    def _try(self, index: int, case: Case) -> CaseOutcome:
        if case.obstacles:
            return unjudged(index, case, [" ".join(case.obstacles)])
        if not case.turns:
            return self._try_one(index, case, None)
        outcomes: list[CaseOutcome] = []
        for turn in case.each_turn:
            outcomes.append(self._try_one(index, turn, outcomes[-1].run if outcomes else None))
            if outcomes[-1].status != "passed":
                break
        return of_turns(index, case, outcomes)

    def _try_one(self, index: int, case: Case, after: str | None) -> CaseOutcome:
        runner, batch, run_id = self._runner, self._batch, None
        try:
            start = partial(start_after, runner, runner.load(after)) if after else None
            given = self._model_steps.unpinned(case) if self._variant.calls_pinned else case
            run_id = start_case(
                runner, self._document, given, start, name=batch.name, batch=batch.id, model=self._variant.model
            )
            told_to_stop = False
            while not runner.settles(run_id, _STOP_NOTICED_WITHIN):
                if self._must_stop and not told_to_stop:
                    told_to_stop = True
                    with suppress(InputError):  # it has just ended
                        runner.send(run_id, {"do": "stop"})
            self._used.add(run := runner.load(run_id))
            return judge_case(runner, batch.plan, self._catalog, index, case, run)
        except StorageError:
            raise
        except PlanboardError as error:
            return unjudged(index, case, [str(error)], run=run_id)
        except Exception as error:  # one case must not take the others with it
            _log.exception("Case %r met an internal error", case.name)
            return unjudged(index, case, [f"Planboard met an internal error: {error!r}."], run=run_id)


def _line(value: Json) -> bytes:
    return json.dumps(value).encode() + b"\n"
