"""What an address opens."""

from collections.abc import Mapping
from contextlib import suppress

from ..plan.errors import InputError, StorageError
from .planning import resume_planning
from .state import Studio


def open_address(studio: Studio, query: Mapping[str, str]) -> None:
    """`plan` and `run`, or `planning`, name what to show. Else it is what is open, or the plan changed last.

    `round` names a round of the run that waits for review.
    """
    if studio.round and all(query.get(key) == studio.address.get(key) for key in ("plan", "run", "round")):
        return
    if studio.round:
        back = studio.round.back
        studio.close()
        query = query or back
    _open(studio, query)
    if query.get("round"):
        with suppress(InputError):  # it has been answered since
            studio.open_round(query["round"])


def _open(studio: Studio, query: Mapping[str, str]) -> None:
    wanted = {key: query[key] for key in ("plan", "run") if query.get(key)}
    if "plan" in wanted:
        wanted["plan"] = studio.store.renamed_to(wanted["plan"]) or wanted["plan"]
    if wanted == studio.address and wanted:
        return
    if "plan" in wanted:
        if wanted["plan"] != studio.address.get("plan"):
            studio.open_plan(wanted["plan"])
        if "run" in wanted:
            try:
                with suppress(InputError):  # the plan is of use without a run that has been deleted
                    studio.show_run(wanted["run"])
            except StorageError as error:
                studio.storage_errors.append(str(error))
    elif "run" in wanted:
        run = studio.runner.load(wanted["run"])
        studio.close()
        studio.run = run
    elif query.get("planning"):
        resume_planning(studio, query["planning"])
    elif not (studio.address or studio.planning) and (plans := studio.store.listed()):
        studio.open_plan(max(plans, key=lambda plan: plan.modified).name)
