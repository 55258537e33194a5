"""Names with several sources: whether each reader gets one value, whichever step ends first."""

from collections.abc import Iterator
from itertools import combinations, islice

from ..model import Step
from ..problems import Fix, Problem
from .flow import Flow
from .subject import Subject, add_input, error, listed, path_of, warning
from .ways import Ways

_MOST_PAIRS = 100_000
_MOST_WRITERS = 12


def variable_problems(subject: Subject, flow: Flow) -> Iterator[Problem]:
    structure = subject.structure
    readers: dict[str, list[Step]] = {}
    for step in flow.steps:
        for name in structure.reads[step.id]:
            if name in structure.variables:
                readers.setdefault(name, []).append(step)
    for name, steps in readers.items():
        if all(each in flow.bits for each in structure.writers[name]):
            variable = _Variable(subject, flow, name, steps)
            yield from variable.races()
            for reader in steps:
                yield from variable.late_writers(reader)
                yield from variable.rival_writers(reader)


class _Variable:
    """Sets of steps are masks of `Flow.bits`, since a plan may have thousands of readers and writers."""

    def __init__(self, subject: Subject, flow: Flow, name: str, readers: list[Step]) -> None:
        self._subject = subject
        self._flow = flow
        self._name = name
        self._writer_ids = subject.structure.writers[name]
        self._writers = sum(flow.bits[each] for each in self._writer_ids)
        self._readers = sum(flow.bits[each.id] for each in readers)
        self._before_a_writer = 0
        for each in self._writer_ids:
            self._before_a_writer |= flow.before[each]

    def races(self) -> Iterator[Problem]:
        flow = self._flow
        unreported = self._readers
        share = _MOST_PAIRS // len(flow.steps)
        for step in reversed(list(self._steps_in(self._readers | self._writers))):
            bit = flow.bits[step.id]
            beside = (bit - 1) & ~flow.before[step.id]
            pairs = []
            if bit & self._readers:
                pairs += [(step, writer) for writer in islice(self._steps_in(beside & self._writers), share)]
            if bit & self._writers:
                pairs += [(reader, step) for reader in islice(self._steps_in(beside & unreported), share)]
            for reader, writer in pairs:
                if flow.bits[reader.id] & unreported and self._both_run(flow.can.calls[reader.id], writer):
                    unreported ^= flow.bits[reader.id]
                    yield self._race(reader, writer)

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
        elif not has_value:
            said = f"{reader.id} reads #{name}, but no step before it saves that{' in the first lap' * bool(loops)}."
            message = f'{said} Add an input named "{name}" to start from, or put {listed(self._writer_ids)} before it.'
            yield warning("variable-unset", message, reader, path_of(reader), add_input(structure, name))

    def rival_writers(self, reader: Step) -> Iterator[Problem]:
        flow, latest = self._flow, list[Step]()
        left = self._writers & flow.before[reader.id]
        while left and len(latest) < _MOST_WRITERS:
            latest.append(next(self._steps_in(left)))
            left &= ~(flow.bits[latest[-1].id] | flow.before[latest[-1].id])
        for one, other in combinations(reversed(latest), 2):
            can = flow.can
            if self._both_run(can.done[one.id], other) and self._both_run(
                can.choices.all_of(can.calls[reader.id], can.done[one.id]), other
            ):
                message = (
                    f"{one.id} and {other.id} both save {self._name}, and neither comes after the other. If both run, "
                    f"{reader.id} fails. Save under two names, or make one of them depend on the other."
                )
                yield warning("two-writers", message, reader, path_of(reader))
                return

    def _both_run(self, ways: Ways, writer: Step) -> bool:
        return self._flow.can.choices.together(ways, self._flow.can.done[writer.id])

    def _race(self, reader: Step, writer: Step) -> Problem:
        message = (
            f"{reader.id} reads #{self._name}, and {writer.id} saves it, but neither comes after the other. "
            f"Add {writer.id} to the depends_on of {reader.id} to read the new value, or the reverse to read the old."
        )
        edit = {"op": "set_step", "step": reader.id, "key": "depends_on", "value": [*reader.depends_on, writer.id]}
        return error("variable-race", message, reader, path_of(reader), Fix(f"Wait for {writer.id}", edit))

    def _steps_in(self, mask: int) -> Iterator[Step]:
        """The last first."""
        while mask:
            index = mask.bit_length() - 1
            yield self._flow.steps[index]
            mask ^= 1 << index
