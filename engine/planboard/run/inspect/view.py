"""What a browser needs of a run besides its events."""

from ...plan.values import Json, as_text
from ..model.records import Run


def view_setup(run: Run) -> Json:
    return {
        "id": run.id,
        "name": run.setup["name"],
        "inputs": {name: as_text(value) for name, value in run.setup["inputs"].items()},
        "parent": run.setup["parent"],
        "fork_of": run.setup["fork_of"],
        "planning": [exchange["usage"] for exchange in run.setup["planning"]],
    }
