"""Names with several sources: whether each reader gets one value, whichever step ends first."""

from collections.abc import Iterator
from itertools import combinations, islice

from ..flow import Flow
from ..graph import WriterWait
from ..model import Step
from ..problems import Fix, Problem
from ..sentences import listed
from ..ways import Ways
from .subject import Subject, add_input, error, path_of, run_after, warning

_MOST_WRITERS = 12


def variable_problems(subject: Subject, flow: Flow) -> Iterator[Problem]:
    structure = subject.structure
    told: set[str] = set()
    for race in structure.races:
        if told.isdisjoint({race.reader, race.writer}) and {race.reader, race.writer} <= flow.bits.keys():
            told |= {race.reader, race.writer}
            yield _race(subject, flow, race)
    readers: dict[str, list[Step]] = {}
    for step in flow.steps:
        for name in structure.reads[step.id]:
            if name in structure.variables:
                readers.setdefault(name, []).append(step)
    for name, steps in readers.items():
        if all(each in flow.bits for each in structure.writers[name]):
            variable = _Variable(subject, flow, name)
            for reader in (step for step in steps if step.id not in told):
                yield from variable.late_writers(reader)
                yield from variable.rival_writers(reader) if name in structure.lookups[reader.id] else ()
                yield from variable.one_of_the_writers(reader)


class _Variable:
    """Sets of steps are masks of `Flow.bits`, since a plan may have thousands of readers and writers."""

    def __init__(self, subject: Subject, flow: Flow, name: str) -> None:
        self._subject = subject
        self._flow = flow
        self._name = name
        self._writer_ids = subject.structure.writers[name]
        self._writers = sum(flow.bits[each] for each in self._writer_ids)
        self._before_a_writer = 0
        for each in self._writer_ids:
            self._before_a_writer |= flow.before[each]

    def late_writers(self, reader: Step) -> Iterator[Problem]:
        structure, name = self._subject.structure, self._name
        has_value = name in structure.plan.inputs or self._writers & self._flow.before[reader.id]
        loops = structure.loops_around[reader.id]
        saved_after = self._before_a_writer & self._flow.bits[reader.id]
        if loops and saved_after and loops[0].body.isdisjoint(self._writer_ids):
            message = (
                f"{reader.id} reads #{name} in a loop, but {name} is saved only after the loop, so no lap sees it "
                f"change. Put the step that saves it on the way back to {loops[0].head}."
            )
            yield warning("saved-after-loop", message, reader, path_of(reader))
        elif not (has_value or structure.is_fed_back(name, reader.id)):
            said = f"{reader.id} reads #{name}, but no step before it saves that{' in the first lap' * bool(loops)}."
            message = f'{said} Add an input named "{name}" to start from, or put {listed(self._writer_ids)} before it.'
            yield warning("variable-unset", message, reader, path_of(reader), add_input(structure, name, reader))

    def rival_writers(self, reader: Step) -> Iterator[Problem]:
        flow, latest = self._flow, list[Step]()
        left = self._writers & flow.before[reader.id]
        while left and len(latest) < _MOST_WRITERS:
            latest.append(next(flow.steps_in(left)))
            left &= ~(flow.bits[latest[-1].id] | flow.before[latest[-1].id])
        for one, other in combinations(reversed(latest), 2):
            can = flow.can
            if self._both_run(can.done[one.id], other) and self._both_run(
                can.choices.all_of(can.calls[reader.id], can.done[one.id]), other
            ):
                message = (
                    f"{one.id} and {other.id} both save {self._name}, and neither comes after the other. If both run, "
                    f"{reader.id} fails. Save under two names, or route from one to the other, whose value then wins."
                )
                yield warning("two-writers", message, reader, path_of(reader))
                return

    def one_of_the_writers(self, reader: Step) -> Iterator[Problem]:
        """With `depends_on` one branch's writer, the reader is skipped on the other branches."""
        structure, flow = self._subject.structure, self._flow
        if structure.routed_from[reader.id] or structure.joins_any(reader):
            return
        for needed in (each for each in reader.depends_on if flow.bits.get(each, 0) & self._writers):
            beside = self._writers & ~(flow.before[reader.id] | flow.bits[reader.id] | flow.after[reader.id])
            for other in islice(flow.steps_in(beside), _MOST_WRITERS):
                if not flow.may.choices.together(flow.may.done[needed], flow.may.done[other.id]):
                    message = (
                        f"{reader.id} depends on {needed}, so it is skipped when {other.id} saves {self._name}. "
                        f"Remove {needed} from depends_on: reading #{self._name} waits for whichever runs."
                    )
                    rest = (each for each in reader.depends_on if each != needed)
                    removal = {"op": "set_step", "step": reader.id, "key": "depends_on", "value": list(rest)}
                    # The reader is meant to leave its branch, so it is not left switched off for that.
                    stay = {"op": "set_step", "step": reader.id, "key": "disabled", "value": reader.disabled}
                    fix = Fix(f"Remove {needed} from depends_on", {"op": "several", "edits": [removal, stay]})
                    yield warning("one-writer-only", message, reader, path_of(reader, "depends_on"), fix)
                    return

    def _both_run(self, ways: Ways, writer: Step) -> bool:
        return self._flow.can.choices.together(ways, self._flow.can.done[writer.id])


def _race(subject: Subject, flow: Flow, race: WriterWait) -> Problem:
    """The fix puts the two in the order of the list, unless the later one would then be skipped on some route."""
    reader, writer = subject.structure.steps[race.reader], subject.structure.steps[race.writer]
    first, second = sorted([reader, writer], key=lambda step: step.position)
    said = (
        f"{reader.id} reads #{race.name}, and {writer.id} saves it, but neither comes after the other. {reader.id} "
        f"cannot simply wait, because {writer.id} in turn waits for a value from it."
    )
    if fix := run_after(flow, first, second):
        advice = f"If {first.id} comes first, add it to the depends_on of {second.id}."
    else:
        advice = "Lead every way through the first of them on to the second by routes, or save under two names."
    return error("variable-race", f"{said} {advice}", reader, path_of(reader), fix)
