"""The later steps that still read a value which a person corrected on approval."""

from collections.abc import Callable, Iterator

from ...plan.keywords import ITEM
from ...plan.sentences import listed
from ...plan.structure import Structure
from ...plan.values import Json
from ..model.paths import general_name, segments, split
from ..model.records import Frame, Run
from ..model.waits import OpenWait

_MOST_NAMED = 6


class Readers:
    def __init__(self, run: Run, structure_of: Callable[[Frame], Structure]) -> None:
        self._run = run
        self._structure_of = structure_of

    def cautions(self, waiting: OpenWait) -> dict[str, str]:
        """A sentence for each argument that is made from a value which later steps read too."""
        said = {}
        for argument in waiting.wait.get("args", {}):
            found = list(self._later(waiting.prefix, waiting.step, argument))
            names, readers = ([*dict.fromkeys(each[at] for each in found)] for at in (0, 1))
            if len(readers) > _MOST_NAMED:
                readers[_MOST_NAMED - 1 :] = [f"{len(readers) - _MOST_NAMED + 1} more steps"]
            if readers:
                said[argument] = (
                    f"A correction holds for this call only. The old value of {listed(names)} "
                    f"is still read by {listed(readers, _MOST_NAMED)}."
                )
        return said

    def _later(self, prefix: str, step_id: str, argument: str) -> Iterator[tuple[str, str]]:
        """Each name in the argument with each of its readers, and so on up where the name is a child's input."""
        frame = self._run.frame(prefix)
        assert frame
        structure, latest = self._structure_of(frame), frame.latest
        step, within = structure.steps[step_id], general_name(prefix)
        spec = structure.catalog.find(step.tool)
        by_name = spec.name_arguments(step.args) if spec else {}

        def names_in(written: Json) -> list[str]:
            return [each.name for each in structure.names_at(step).references(written) if each.known]

        names = names_in(by_name.get(argument, step.args))  # one reference may fill all the parameters
        names += names_in(step.for_each) if ITEM in names else []
        for name in (each for each in dict.fromkeys(names) if each not in (ITEM, step.save_as)):
            for reader in structure.readers_of(name):
                is_to_come = latest[reader]["status"] in ("pending", "paused", "waiting")
                if reader != step_id and (
                    is_to_come or {*structure.loops_around[reader]} & {*structure.loops_around[step_id]}
                ):
                    yield f"#{name}", f"#{within}{reader}"
            if any(each.name == name for each in structure.names.references(structure.plan.result)):
                yield f"#{name}", f"the result of #{within[:-1]}" if prefix else "the result"
            if prefix and name in frame.inputs:
                above, owner = split(prefix[:-1])
                yield from self._later(above, segments(owner)[0].id, name)
