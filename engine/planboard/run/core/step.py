"""One step in one lap, from being ready to having ended: its pauses, its output and its route."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import Any, TypeVar, Unpack

from ...plan import limits
from ...plan.errors import StepError
from ...plan.values import Json
from ...runtime.arguments import fill_arguments
from ...runtime.calls import CallState
from ...runtime.failures import LAPS_USED_UP
from ...runtime.judging import Hit, Judge, Judged, needs_the_outside
from ...runtime.verdicts import untried
from ...tools.context import UNKNOWN_USAGE, CallContext
from ...tools.instant import is_instant_test
from ..model.breakpoints import watches
from ..model.commands import AnswerWait
from ..model.events import GIVEN, Hold, Mark, StepFields, StepStatus
from ..model.paths import Key, stands_for
from ..model.pins import pin_for
from ..model.records import StepRecord
from .calls import Calls, StartCall
from .context import Job
from .frame_context import FrameContext
from .items import replace_arguments
from .recorder import Recorder
from .scheduler import Decision

T = TypeVar("T")

_STATUSES: dict[CallState, StepStatus] = {CallState.RUNNING: "running", CallState.WAITING: "waiting"}


class Phase(Enum):
    """A step passes PROBING, CALLING and JUDGING in this order, and can be HELD before the last two and after them."""

    PROBING = auto()
    """The condition of a breakpoint before it is being tested."""
    HELD = auto()
    CALLING = auto()
    JUDGING = auto()
    """Its accept check, its rules and the breakpoints after it are being tested."""
    STOPPING = auto()
    """It is cancelled, and its jobs have yet to end."""


@dataclass(frozen=True)
class _Findings:
    judged: Judged
    hit: Hit | None = None
    items_to_retry: tuple[int, ...] = ()


class StepExecution:
    def __init__(self, frame: FrameContext, decision: Decision, start: StartCall, ended: Callable[[str], None]) -> None:
        self._ended = ended
        self._frame = frame
        self._context = frame.context
        self._recorder = frame.context.recorder
        self._decision = decision
        self.key = frame.frame.prefix + decision.step, decision.lap
        self.step = frame.structure.steps[decision.step]
        self.phase = Phase.PROBING
        self._calls = Calls(frame, self.step, self.key, start, self._on_calls)
        self._bindings = frame.scope.bind(self.step)
        self._unfillable: str | None = None
        """Why its arguments cannot be filled in."""
        self._shown_at = 0.0
        self._test: Job[Any] | None = None
        """The job that tests its conditions."""

    @property
    def record(self) -> StepRecord:
        return self._frame.frame.records[self._decision.key]

    @property
    def is_running(self) -> bool:
        return self._calls.state is CallState.RUNNING if self.phase is Phase.CALLING else self.phase is not Phase.HELD

    @property
    def is_judging_edit(self) -> bool:
        return self.phase is Phase.JUDGING and "edited" in self.record["marks"]

    def open(self) -> None:
        """Start the step, or go on from what its record says."""
        structure, decision = self._frame.structure, self._decision
        try:
            args = fill_arguments(structure, self.step, self._bindings, self._calls.unfilled)
        except StepError as error:
            args, self._unfillable = [] if self.step.for_each else {}, str(error)
        self._unfillable = self.step.refused or self._unfillable
        known, spec = self._frame.frame.records.get(decision.key), structure.catalog.find(self.step.tool)
        if known and known["status"] == "paused":
            self.phase = Phase.HELD
            return
        # A step that a crash cut short is past any pause before it, and some of its calls may wait for a person.
        was_cut_short = known and known["status"] in ("pending", "interrupted") and known["started"] is not None
        asks_a_model = spec and spec.reaches == "model" and not spec.owns_steps
        if known and was_cut_short and not known["produced"] and asks_a_model:
            self._recorder.charge(self.key, [UNKNOWN_USAGE])
        if known and (was_cut_short or known["status"] in ("running", "waiting")):
            # Its calls have their arguments, and may wait for a person. A changed tool fails only a call to it.
            if known["calls"]:
                self._unfillable = self.step.refused
            self._call()
            return
        self._note(
            status="pending",
            tool=spec.name if spec else self.step.tool,
            args=known["args"] if known and "edited-args" in known["marks"] else args,
            why=decision.why,
            causes=list(decision.causes),
            sources=self._bindings.sources,
        )
        if structure.is_solver(self.step):
            scheduler = self._frame.scope.scheduler
            done = dict(map(scheduler.key, filter(scheduler.is_done, scheduler.outcomes)))
            self._note(gathered=structure.gathered_by(self.step.id, done))
        if not self._keep_from_fork():
            self._probe()

    def release(self) -> None:
        """Go on from a pause."""
        hold = self.record["hold"]
        self._note(hold=None, untested=None)
        if hold == "before":
            self._call()
        else:
            self._end()

    def retry(self) -> None:
        """Call the tool again, pinned or not: for the items that are not done, or for all if there are none."""
        self._calls.forget_outputs(of_all=self.record["produced"])
        if not self.record["calls"] and self.record["args"]:
            self._calls.note("0" if self.step.for_each else "", tries=0)  # a step that has calls takes no pin
        forget_failure(self._recorder, self.key)
        self._call()

    def set_args(self, args: Json) -> None:
        replace_arguments(self._recorder, self._frame.frame, self.record, args)
        self._recorder.mark(self.key, "edited-args")
        forget_failure(self._recorder, self.key)
        self._hold("before")

    def set_output(self, output: Json) -> None:
        now, record = time.time(), self.record
        marks = [mark for mark in record["marks"] if mark not in ("forced", "edited", "redacted")]
        self._note(status="running", hold=None, untested=None, error=None, marks=[*marks, "edited"])
        self._note(started=record["started"] or now, ended=record["ended"] or now)
        self._judge(output, then_hold=True)

    def force(self, rule: int) -> None:
        self._note(rule=rule)
        self._recorder.mark(self.key, "forced")
        if self.record["produced"]:
            self._note(hold="after", error=None)

    def answer(self, item: str, command: AnswerWait) -> None:
        self._calls.answer(item, command)

    def stop(self, why: str) -> None:
        self.phase = Phase.STOPPING
        self._context.streams.pop(self.key[0], None)
        if self._test:
            self._context.cancel(self._test)
        self._calls.stop(why)

    def _keep_from_fork(self) -> bool:
        """Take what the old run has. True if that leaves no call to make."""
        step, key = self.step, self._decision.key
        if self._frame.reuse is None or self.record["calls"] or pin_for(self._context.run, self.key) is not None:
            return False
        reuse = self._frame.reuse.for_step(step, key)
        if (old := reuse.earlier(step, key)) is None:
            return False
        whole = reuse.keeps_outcome(step, old)
        keeps_output = whole or (old["produced"] and not self._unfillable and reuse.keeps_output(step, old))
        if not (keeps_output and reuse.keeps_children(step, old)):
            if not self._unfillable:
                reuse.copy_corrections(step, old)
            reuse.copy_items(old)
            return False
        reuse.copy(old)
        if whole:
            self._end()
        else:
            self._note(status="running", error=None)
            self._judge(old["output"])
        return True

    def _probe(self) -> None:
        state, watched = self._context.run.state, self._watched("before")
        if state["pausing"] or None in watched or (state["run_to"] and stands_for(state["run_to"], self.key)):
            self._hold("before")
        elif watched:
            args = self.record["args"]
            subject = next(iter(args.values())) if isinstance(args, dict) and len(args) == 1 else args
            judge = self._new_judge(self._frame.scope.peek(self.step, watched))
            self.phase = Phase.PROBING

            async def work() -> _Findings:  # a job that gives None counts as cancelled
                return _Findings(Judged(), await judge.stops_at(watched, subject))

            self._start_test(work, self._on_probed, judge.context, watched)
        else:
            self._call()

    def _on_probed(self, findings: _Findings) -> None:
        if findings.hit:
            self._note(untested=findings.hit.untested)
            self._hold("before")
        else:
            self._call()

    def _call(self) -> None:
        setup, record, self._shown_at = self._context.run.setup, self.record, time.monotonic()
        if record["status"] not in ("running", "waiting"):
            self._note(status="running", started=record["started"] or time.time())
            self._frame.changed()
        pin = None if record["calls"] else pin_for(self._context.run, self.key)
        if record["produced"]:
            self._judge(record["output"])
        elif self._unfillable and "edited-args" not in record["marks"] and (pin is None or self._bindings.missing):
            self._fail(self._unfillable)
        elif pin is not None:
            self._recorder.mark(self.key, setup["pin_marks"].get(pin, "pinned"))
            if pin in setup["pins"]:
                self._judge(setup["pins"][pin])
            else:
                self._fail(setup["failures"][pin])
        else:
            self.phase = Phase.CALLING
            self._calls.begin()

    def _on_calls(self) -> None:
        calls = self._calls
        if self.phase is Phase.STOPPING:
            self._leave_if_idle()
        elif calls.state is CallState.DONE:
            self._judge(calls.output)
        elif calls.state is CallState.FAILED:
            self._fail(calls.error or "")
        elif (status := _STATUSES[calls.state]) != self.record["status"]:
            self._note(status=status)
            self._frame.changed()

    def _judge(self, output: Json, *, then_hold: bool = False) -> None:
        """The output is stored before it is judged, so that a crash meanwhile does not repeat the call."""
        step, record, scope = self.step, self.record, self._frame.scope
        if not record["produced"] or record["output"] is not output:
            self._note(output=output, produced=True, ended=record["ended"] or time.time())
        self._context.streams.pop(self.key[0], None)
        self.phase = Phase.JUDGING
        spent, watched = scope.scheduler.spent_rules(step.id), self._watched("after")
        forced = record["rule"] if "forced" in record["marks"] else None
        linger = self._shown_at + self._context.run.state["pace"] - time.monotonic()
        tested = step.accept is not None or any(rule.when is not None or rule.repeat for rule in step.rules)
        if not (tested or watched or linger > 0 or forced):
            verdicts = untried(step.rules, spent)
            for verdict in verdicts[:1]:
                verdict["held"] = True
            self._on_judged(then_hold, _Findings(Judged(verdicts, 0 if verdicts else None)))
            return
        judge = self._new_judge(scope.peek(step, watched))
        given = not GIVEN.isdisjoint(record["marks"])
        may_retry_items = bool(step.for_each) and not given and self._calls.has_attempts_left

        async def work() -> _Findings:
            judged = await judge.judge(step, output, spent, given=given, forced=forced)
            items = await judge.items_to_retry(step, output) if judged.miss and may_retry_items else ()
            return _Findings(judged, await judge.stops_at(watched, judge.output_of(step, output)), items)

        conditions = [step.accept, *(rule.when for rule in step.rules), *watched]
        self._frame.changed()
        self._start_test(work, partial(self._on_judged, then_hold), judge.context, conditions, linger)

    def _on_judged(self, then_hold: bool, findings: _Findings) -> None:
        judged, record, holds = findings.judged, self.record, then_hold or findings.hit is not None
        if findings.hit:
            self._note(untested=findings.hit.untested)
        if judged.miss and GIVEN.isdisjoint(record["marks"]):
            output = record["output"]
            self._note(output=None, produced=False, ended=None)
            if "reused" in record["marks"]:
                self._note(marks=[], calls={})  # a changed check turns down the old output, so the tool gets its turn
                self._probe()
            elif self._calls.turn_down(output, judged.miss, findings.items_to_retry):
                self.phase = Phase.CALLING
                self._calls.begin()
            else:
                self._fail(judged.miss, holds)
            return
        if judged.rules or record["rules"]:
            self._note(rules=judged.rules, rule=judged.rule)
        if error := judged.miss or judged.error:
            self._fail(error, holds)
        elif judged.rule is not None and self.step.rules[judged.rule].repeat and self.key[1] >= limits.LAPS:
            self._fail(LAPS_USED_UP, then_hold)
        elif holds:
            self._hold("after")
        else:
            self._end()

    def _start_test(
        self,
        work: Callable[[], Coroutine[Any, Any, T]],
        then: Callable[[T], None],
        context: CallContext,
        conditions: list[Json],
        linger: float = 0.0,
    ) -> None:
        """`linger` is how many seconds the run's pace has the step wait first."""

        async def paced() -> T:
            if linger > 0:
                await asyncio.sleep(linger)
            return await work()

        def tested(result: T | None) -> None:
            self._test = None
            if exchanges := context.exchanges:
                self._note(judging=[*self.record["judging"], *exchanges])
                self._recorder.charge(self.key, [each["usage"] for each in exchanges])
            if result is None or self.phase is Phase.STOPPING:
                self._leave_if_idle()
            else:
                then(result)

        has_effects = needs_the_outside(self.step.accept, conditions)
        context.is_instant = linger <= 0 and is_instant_test(self.step.accept, conditions)
        self._test = self._context.start(paced, tested, has_effects=has_effects, is_instant=context.is_instant)

    def _fail(self, error: str, holds: bool = False) -> None:
        self._context.streams.pop(self.key[0], None)
        self._note(error=error, ended=self.record["ended"] or time.time())
        if holds or self._context.run.state["pause_on_failure"] or None in self._watched("after"):
            self._hold("failure")
        else:
            self._end()

    def _hold(self, hold: Hold) -> None:
        self.phase = Phase.HELD
        self._note(status="paused", hold=hold)
        self._frame.changed()
        state = self._context.run.state
        if not state["pausing"] or state["run_to"]:
            self._recorder.note_run(pausing=True, run_to=None)

    def _end(self) -> None:
        record, step = self.record, self.step
        if record["error"] is not None:
            self._note(status="failed", rule=None, to=list(self._frame.scope.failed(step, record["error"])))
        else:
            self._note(status="done", to=[] if record["rule"] is None else list(step.rules[record["rule"]].to))
            self._frame.scope.done(step, record["output"], record["rule"])
        self._ended(step.id)

    def _leave_if_idle(self) -> None:
        if self._test is None and self._calls.state is not CallState.RUNNING:
            self._ended(self.step.id)

    def _watched(self, at: str) -> list[Json]:
        """The conditions of the step's breakpoints there. None stands for one that always stops."""
        there = (each for each in self._context.run.state["breakpoints"] if each["at"] == at)
        catalog = self._frame.structure.catalog
        return [each.get("when") for each in there if watches(each["step"], self.key, self.step, catalog)]

    def _new_judge(self, more: dict[str, Json]) -> Judge:
        structure = self._frame.structure
        names = structure.names_at(self.step, in_args=False)
        judge = Judge(self._context.toolbox, structure.catalog, names, self._bindings.plus(more), self.step.timeout)
        judge.context.run, judge.context.files = self._context.run.id, self._context.files
        return judge

    def _note(self, **changes: Unpack[StepFields]) -> None:
        self._recorder.note_step(self.key, **changes)


def forget_failure(recorder: Recorder, key: Key) -> None:
    """Make a step ready for a fresh set of attempts. Its committed items, and the attempts so far, stay on record."""
    record = recorder.run.record(key)
    marks: list[Mark] = [mark for mark in record["marks"] if mark == "edited-args"]
    recorder.note_step(key, status="pending", hold=None, error=None, output=None, produced=False, started=None)
    recorder.note_step(key, ended=None, rules=[], rule=None, to=[], marks=marks, untested=None)
    undone = [item for item, call in record["calls"].items() if not call.get("done")]
    for item in undone or list(record["calls"]):  # if all are done, it is their list that was turned down
        recorder.note_call(key, item, tries=0, rejected=False, answered=False)
        if record["calls"][item].get("error"):
            recorder.note_call(key, item, error=None)
