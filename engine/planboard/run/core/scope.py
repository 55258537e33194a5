"""What each name stands for at a step: an input, a step's evidence, or the latest value of a variable."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count

from ...plan.errors import StepError
from ...plan.keywords import ALL
from ...plan.model import ERROR, Step
from ...plan.references import ABSENT
from ...plan.structure import Loop, Structure
from ...plan.values import Json
from ...runtime.bindings import Bindings, fill_result
from ...runtime.failures import NO_RESULT, not_done, not_saved
from ...runtime.inputs import as_input
from ...runtime.variables import rival_saves
from ..model.paths import Key
from .scheduler import Outcome, Scheduler


@dataclass(frozen=True)
class _Moment:
    """A step in one lap of each loop around it. `laps` holds the lap of each such loop's head."""

    step: str
    laps: dict[str, int]
    repeated: list[Loop]
    """Those of the loops that are past their first lap."""


@dataclass(frozen=True)
class _Save:
    moment: _Moment
    key: Key
    number: int


class Scope:
    """Keeps the evidence of a run, and tells the scheduler how each step ended."""

    def __init__(self, structure: Structure, inputs: dict[str, Json]) -> None:
        self.scheduler = Scheduler(structure)
        self._structure = structure
        chat = structure.plan.chat
        self._inputs = chat.first_values() | inputs if chat else inputs  # as an inner plan, it is given no history
        self._outputs: dict[Key, Json] = {}
        self._errors: dict[Key, str] = {}
        self._saves: dict[str, list[_Save]] = defaultdict(list)
        """The done laps of each step that is in a loop or saves a variable."""
        self._numbers = count()

    def done(self, step: Step, output: Json, rule: int | None) -> None:
        key = self.scheduler.key(step.id)
        self._outputs[key] = output
        if step.save_as in self._structure.variables or self._structure.loops_around[step.id]:
            self._saves[step.id].append(_Save(self._now(step.id), key, next(self._numbers)))
        self.scheduler.finish(step.id, Outcome("done", rule))

    def failed(self, step: Step, error: str) -> tuple[str, ...]:
        """Gives the targets that the failure leads to."""
        self._errors[self.scheduler.key(step.id)] = error
        self.scheduler.finish(step.id, Outcome("failed"))
        return self.scheduler.taken(step.id)

    def bind(self, step: Step) -> Bindings:
        structure = self._structure
        bindings = self._bind(structure.lookups[step.id], self._now(step.id), structure.joins_any(step))
        if step.id in structure.handlers:
            failed = [key for key in self.scheduler.led_back.get(step.id, ()) if key in self._errors] or [
                self.scheduler.key(source)
                for source in structure.routed_from[step.id]
                if self.scheduler.outcomes[source].status == "failed" and step.id in self.scheduler.taken(source)
            ]
            bindings.values[ERROR] = "\n".join(self._errors[source] for source in failed) if failed else ABSENT
            if failed and ERROR in structure.reads[step.id]:
                bindings.sources[ERROR] = failed[0]
        return bindings

    def peek(self, step: Step, written: Json) -> dict[str, Json]:
        """The values that exist just now behind any references, such as a breakpoint's."""
        names = [reference.key for reference in self._structure.names.references(written) if reference.known]
        return self._bind(names, self._now(step.id), lenient=False).values

    def result(self) -> Json:
        """The result of a run whose steps have all ended. Raises StepError if there is none."""
        if failures := self.scheduler.failures():
            first = min(failures, key=lambda step_id: self._structure.steps[step_id].position)
            raise StepError(f"{first} failed: {self._errors[self.scheduler.key(first)]}")
        names, written = self._structure.names, self._structure.plan.result
        if written is None:
            if ending := self.scheduler.ending():
                return self._outputs[self.scheduler.key(ending)]
            off = [step.id for step in self._structure.plan.steps if step.disabled]
            raise StepError(f"{NO_RESULT} Switched off: {', '.join(off)}." if off else NO_RESULT)
        bindings = self._bind((reference.key for reference in names.references(written)), None, lenient=False)
        return fill_result(names, written, bindings.lookup)

    def _bind(self, names: Iterable[str], reader: _Moment | None, lenient: bool) -> Bindings:
        bindings = Bindings()
        for name in names:
            if name.endswith(ALL) and name not in self._inputs:
                self._bind_laps(name, reader, bindings)
                continue
            try:
                source = self._source(name, reader, lenient)
            except StepError as error:
                bindings.missing[name] = str(error)
                continue
            if source:
                tool, bindings.sources[name] = self._structure.steps[source[0]].source_tool, source
                bindings.values[name] = self._structure.catalog.sourced(tool, self._outputs[source])
            else:
                bindings.values[name] = self._input(name)
        return bindings

    def _input(self, name: str) -> Json:
        chat = self._structure.plan.chat
        if name not in self._inputs or (chat and chat.lacks(name, self._inputs[name])):
            return ABSENT
        return as_input(self._structure.plan, name, self._inputs[name])

    def _bind_laps(self, key: str, reader: _Moment | None, bindings: Bindings) -> None:
        """A step's last done lap stands among the sources for all before it, so that a record does not grow."""
        structure, name = self._structure, key.removesuffix(ALL)
        if name in structure.variables:
            saves = (save for writer in structure.writers[name] for save in self._saves[writer])
            upstream = (save for save in saves if not reader or self._before(save.moment, reader))
            laps = [save.key for save in sorted(upstream, key=lambda save: save.number)]
        else:
            step_id = structure.step_named(name) or name
            laps = [
                each for lap in range(self.scheduler.laps[step_id]) if (each := (step_id, lap + 1)) in self._outputs
            ]
        bindings.values[key] = [self._outputs[each] for each in laps]
        bindings.sources |= {step_id + ALL: (step_id, lap) for step_id, lap in laps}

    def _previous_lap(self, step_id: str, reader: _Moment, loop: Loop) -> Key | None:
        """Laps in which neither step was done are passed over, so that a skipped or failed lap loses nothing."""
        present = reader.laps[loop.head]

        def latest(each: str) -> tuple[int, Key | None]:
            laps = ((save.moment.laps[loop.head], save.key) for save in reversed(self._saves[each]))
            return next((found for found in laps if found[0] < present), (0, None))

        lap, key = latest(step_id)
        return key if lap >= max(self.scheduler.first_lap(loop), latest(reader.step)[0]) else None

    def _source(self, name: str, reader: _Moment | None, lenient: bool) -> Key | None:
        structure = self._structure
        if name in structure.variables:
            return self._latest_writer(
                name, reader, lenient or bool(reader and structure.is_fed_back(name, reader.step))
            )
        step_id = structure.step_named(name)
        if step_id and reader and (loop := structure.loop_carrying(step_id, reader.step)):
            return self._previous_lap(step_id, reader, loop)
        if step_id and self.scheduler.is_done(step_id):
            return self.scheduler.key(step_id)
        if step_id and not lenient:
            outcome = self.scheduler.outcomes.get(step_id)
            raise not_done(name, step_id, outcome.status if outcome else None, in_step=reader is not None)
        return None

    def _latest_writer(self, name: str, reader: _Moment | None, lenient: bool) -> Key | None:
        seen = []
        for writer in self._structure.writers[name]:
            upstream = (
                save for save in reversed(self._saves[writer]) if not reader or self._before(save.moment, reader)
            )
            if save := next(upstream, None):
                seen.append(save)
        if not seen:
            if lenient or name in self._inputs:
                return None
            raise not_saved(name)
        # A save that is downstream of all the others must be the one made last.
        latest = max(seen, key=lambda save: save.number)
        if any(save is not latest and not self._before(save.moment, latest.moment) for save in seen):
            raise rival_saves(name, (save.key[0] for save in seen))
        return latest.key

    def _now(self, step_id: str) -> _Moment:
        loops = self._structure.loops_around[step_id]
        laps = {loop.head: self.scheduler.laps[loop.head] for loop in loops}
        return _Moment(step_id, laps, list(filter(self.scheduler.has_repeated, loops)))

    def _before(self, earlier: _Moment, later: _Moment) -> bool:
        for head, lap in earlier.laps.items():
            if later.laps.get(head, lap) != lap:
                return lap < later.laps[head]
        # Whatever a loop needed from outside is upstream of all of its later laps.
        fed = [loop for loop in later.repeated if earlier.step not in loop.body]
        precedes = self._structure.precedes
        return precedes(earlier.step, later.step) or any(precedes(earlier.step, loop) for loop in fed)
