"""One step in one lap, from being ready to having ended: its pauses, its output and its route."""

import asyncio
import time
from collections.abc import Callable

from ..plan import limits
from ..plan.errors import StepError
from ..plan.values import Json
from .arguments import fill_arguments
from .calls import Calls
from .judging import Judge, Judged, untried
from .ledger import Ledger
from .records import Hold, StepRecord, pin_for
from .reuse import Reuse
from .scheduler import Decision

_KEPT_BY_A_FORK = ("args", "output", "produced", "error", "rules", "rule", "calls", "judging")
_GIVEN = frozenset({"pinned", "sample", "edited"})


class Turn:
    def __init__(self, ledger: Ledger, decision: Decision, reuse: Reuse | None, ended: Callable[[str], object]) -> None:
        self._ledger = ledger
        self._decision = decision
        self._reuse = reuse
        self._ended = ended
        self._key = decision.key
        self.step = ledger.structure.steps[decision.step]
        self.calls = Calls(ledger, self.step, self._key, self._produce, self._fail)
        self._bindings = ledger.scope.bind(self.step)
        self._fault: str | None = None
        self._shown_at = 0.0
        self._stay = False
        """Whether to pause again once an output that a person typed has been judged."""
        self.busy = False
        """Whether a condition is being tested."""

    @property
    def record(self) -> StepRecord:
        return self._ledger.run.records[self._key]

    def open(self) -> None:
        """Start the step, or go on from what its record says."""
        ledger, decision = self._ledger, self._decision
        try:
            args = fill_arguments(ledger.structure, self.step, self._bindings)
        except StepError as error:
            args, self._fault = [] if self.step.for_each else {}, str(error)
        known = ledger.run.records.get(self._key)
        if known and known["status"] == "paused":
            return
        if known and (known["status"] in ("running", "waiting") or _was_cut_short(known)):
            self._begin()
            return
        if known and "edited-args" in known["marks"]:
            args = known["args"]
        spec = ledger.structure.catalog.find(self.step.tool)
        self._note(
            status="pending",
            tool=spec.name if spec else self.step.tool,
            args=args,
            why=decision.why,
            causes=decision.causes,
            sources=self._bindings.sources,
        )
        if not self._keep_from_fork():
            self._stop_or_begin()

    def release(self) -> None:
        """Go on from a pause."""
        hold = self.record["hold"]
        self._note(hold=None)
        if hold == "before":
            self._begin()
        else:
            self._end()

    def retry(self) -> None:
        forget_failure(self._ledger, self.record)
        self._begin()

    def set_args(self, args: Json) -> None:
        if self.step.for_each:
            same = {
                item: call
                for item, call in self.record["calls"].items()
                if args[int(item) :][:1] == [self.record["args"][int(item)]]
            }
        else:
            same = {item: {"attempts": call.get("attempts", [])} for item, call in self.record["calls"].items()}
        self._note(args=args, calls=same)
        self._ledger.mark(self._key, "edited-args")
        forget_failure(self._ledger, self.record)
        self._hold("before")

    def set_output(self, output: Json) -> None:
        now = time.time()
        self._note(
            status="running",
            hold=None,
            error=None,
            started=self.record["started"] or now,
            ended=self.record["ended"] or now,
        )
        self._note(marks=[mark for mark in self.record["marks"] if mark not in ("forced", "edited")] + ["edited"])
        self._stay = True
        self._produce(output)

    def force(self, rule: int) -> None:
        self._note(rule=rule)
        self._ledger.mark(self._key, "forced")
        if self.record["produced"]:
            self._note(hold="after", error=None)

    def _keep_from_fork(self) -> bool:
        """Take what the old run has. True if that leaves no call to make."""
        reuse, step = self._reuse, self.step
        if reuse is None or self.record["calls"] or pin_for(self._ledger.run.setup, self._key) is not None:
            return False
        if (old := reuse.earlier(step, self._key)) is None:
            return False
        whole = reuse.keeps_outcome(step, old)
        if whole or (old["produced"] and not self._fault and reuse.keeps_arguments(step, old)):
            now = time.time()
            marks = [*(mark for mark in old["marks"] if mark not in ("forced", "reused")), "reused"]
            kept = {name: value for name, value in old.items() if name in _KEPT_BY_A_FORK}
            self._note(**kept, marks=marks, started=now, ended=now)
            if whole:
                self._end()
            else:
                self._note(status="running", error=None)
                self._produce(old["output"])
            return True
        if step.for_each:
            for item, output in reuse.items(old).items():
                self._ledger.note_call(self._key, item, done=True, output=output)
        return False

    def _stop_or_begin(self) -> None:
        state, watched = self._ledger.run.state, self._watched("before")
        if state["pausing"] or state["run_to"] == self.step.id or None in watched:
            self._hold("before")
        elif watched:
            args = self.record["args"]
            subject = next(iter(args.values())) if isinstance(args, dict) and len(args) == 1 else args
            judge = self._judge(self._ledger.scope.peek(self.step, watched))
            self.busy = True
            self._ledger.start(lambda: judge.stops_at(watched, subject), self._on_probed)
        else:
            self._begin()

    def _on_probed(self, hit: bool) -> None:
        self.busy = False
        if hit:
            self._hold("before")
        else:
            self._begin()

    def _begin(self) -> None:
        setup, self._shown_at = self._ledger.run.setup, time.time()
        if self.record["status"] not in ("running", "waiting"):
            self._note(status="running", started=self.record["started"] or self._shown_at)
        pin = pin_for(setup, self._key)
        if self.record["produced"]:
            self._produce(self.record["output"])
        elif self._fault and "edited-args" not in self.record["marks"] and (pin is None or self._bindings.faults):
            self._fail(self._fault)
        elif pin is not None:
            self._ledger.mark(self._key, setup["pin_marks"].get(pin, "pinned"))
            if pin in setup["pins"]:
                self._produce(setup["pins"][pin])
            else:
                self._fail(setup["failures"][pin])
        else:
            self.calls.begin()

    def _produce(self, output: Json) -> None:
        """The output is stored before it is judged, so that a crash meanwhile does not repeat the call."""
        step, record, ledger = self.step, self.record, self._ledger
        if not record["produced"] or record["output"] is not output:
            self._note(output=output, produced=True, ended=record["ended"] or time.time())
        ledger.streams.pop(step.id, None)
        spent, watched = ledger.scope.scheduler.spent_rules(step.id), self._watched("after")
        forced = record["rule"] if "forced" in record["marks"] else None
        linger = self._shown_at + ledger.run.state["pace"] - time.time()
        tested = step.accept is not None or any(rule.when is not None or rule.repeat for rule in step.rules)
        if not (tested or watched or linger > 0 or forced):
            verdicts = untried(step.rules, spent)
            for verdict in verdicts[:1]:
                verdict["held"] = True
            self._on_judged((Judged(verdicts, 0 if verdicts else None), False))
            return
        own = dict.fromkeys(filter(None, (step.id, step.save_as)), output)
        judge = self._judge(ledger.scope.peek(step, watched) | own)
        given = not _GIVEN.isdisjoint(record["marks"])

        async def work() -> tuple[Judged, bool]:
            await asyncio.sleep(linger)
            judged = await judge.judge(step, output, spent, given=given, forced=forced)
            return judged, None in watched or await judge.stops_at(watched, output)

        self.busy = True
        ledger.start(work, self._on_judged)

    def _on_judged(self, outcome: tuple[Judged, bool]) -> None:
        (judged, hit), record, self.busy = outcome, self.record, False
        if judged.exchanges:
            self._note(judging=[*record["judging"], *judged.exchanges])
            self._ledger.charge(self._key, [exchange["usage"] for exchange in judged.exchanges])
        if judged.miss and _GIVEN.isdisjoint(record["marks"]):
            output = record["output"]
            self._note(output=None, produced=False, ended=None)
            if "reused" in record["marks"]:
                self._note(marks=[], calls={})  # a changed check turns down the old output, so the tool gets its turn
                self._stop_or_begin()
            elif not self.calls.turn_down(output, judged.miss):
                self._note(ended=time.time())
                self._fail(judged.miss, hit)
            return
        if judged.rules or record["rules"]:
            self._note(rules=judged.rules, rule=judged.rule)
        if error := judged.miss or judged.error:
            self._fail(error, hit)
        elif judged.rule is not None and self.step.rules[judged.rule].repeat and self._key[1] >= limits.LAPS:
            self._fail(f"It has run {limits.LAPS:,} laps, which is the limit.")
        elif hit or self._stay:
            self._hold("after")
        else:
            self._end()

    def _fail(self, error: str, hit: bool = False) -> None:
        self._ledger.streams.pop(self.step.id, None)
        self._note(error=error, ended=self.record["ended"] or time.time())
        if hit or self._stay or self._ledger.run.state["pause_on_failure"] or None in self._watched("after"):
            self._hold("failure")
        else:
            self._end()

    def _hold(self, hold: Hold) -> None:
        self._stay = False
        self._note(status="paused", hold=hold)
        state = self._ledger.run.state
        if not state["pausing"] or state["run_to"]:
            self._ledger.note_run(pausing=True, run_to=None)

    def _end(self) -> None:
        record, step = self.record, self.step
        if record["error"] is not None:
            self._note(status="failed", rule=None, to=list(step.on_error))
            self._ledger.scope.failed(step, record["error"])
        else:
            self._note(status="done", to=[] if record["rule"] is None else list(step.rules[record["rule"]].to))
            self._ledger.scope.done(step, record["output"], record["rule"])
        self._ended(step.id)

    def _watched(self, at: str) -> list[Json]:
        """The conditions of the step's breakpoints there. None stands for one that always stops."""
        breakpoints = self._ledger.run.state["breakpoints"]
        return [each.get("when") for each in breakpoints if each["step"] == self.step.id and each["at"] == at]

    def _judge(self, more: dict[str, Json]) -> Judge:
        structure = self._ledger.structure
        names = structure.names_at(self.step, in_args=False)
        return Judge(self._ledger.toolbox, structure.catalog, names, self._bindings.plus(more), self.step.timeout)

    def _note(self, **changes: Json) -> None:
        self._ledger.note_step(self._key, **changes)


def _was_cut_short(record: StepRecord) -> bool:
    """Such a step is past any pause before it, and some of its calls may wait for a person."""
    return record["status"] == "pending" and record["started"] is not None


def forget_failure(ledger: Ledger, record: StepRecord) -> None:
    """Make a step ready for a fresh set of attempts. Its committed items, and the attempts so far, stay on record."""
    key = record["id"], record["lap"]
    marks = [mark for mark in record["marks"] if mark == "edited-args"]
    ledger.note_step(
        key, status="pending", hold=None, error=None, output=None, produced=False, started=None, ended=None
    )
    ledger.note_step(key, rules=[], rule=None, to=[], marks=marks)
    for item, call in list(record["calls"].items()):
        if not call.get("done"):
            ledger.note_call(key, item, tries=0, rejected=False, answered=False)
