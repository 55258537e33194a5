"""The files that a run was given and that its steps gave."""

from collections.abc import Collection

from ...plan.files import File, files_in
from ..model.paths import general_name
from ..model.records import Run


def files_of(run: Run, held: Collection[str]) -> list[tuple[File, list[str]]]:
    """Each file whose id is among the `held`, with the inputs and steps that have it, and "result" if that has."""
    outputs = [(general_name(frame.key(record)[0]), record["output"]) for frame, record in run.walk()]
    found: dict[tuple[str, str], tuple[File, dict[str, None]]] = {}
    for name, value in [*run.setup["inputs"].items(), *outputs, ("result", run.result)] if held else ():
        for file in files_in(value):
            found.setdefault((file["$file"], file["name"]), (file, {}))[1][name] = None
    stored = set(held)
    return [(file, list(names)) for file, names in found.values() if file["$file"] in stored]
