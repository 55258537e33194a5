"""Running a plan in memory, as far as it gets with no call that has effects. Nothing is stored."""

import time
from collections.abc import Mapping

from ...plan.model import Document
from ...plan.signature import Catalog
from ...plan.values import Json
from ...tools.files import MemoryFiles
from ...tools.toolbox import Toolbox
from ..core.context import RunContext
from ..core.machine import Machine
from ..core.recorder import Recorder
from ..model.records import Run
from .inner_plans import InnerPlans
from .jobs import Jobs
from .new_run import Options, prepare_run

_SECONDS = 2.0
"""A plan may wait or loop for far longer than anyone wants to look ahead."""


def rehearse(
    toolbox: Toolbox, document: Document, inputs: Mapping[str, Json], options: Options, earlier: Run | None
) -> Run:
    """A step with effects gives its pin, or what a fork of `earlier` would reuse. With neither it stays `running`.

    Raises InputError.
    """
    draft = prepare_run(toolbox, document, inputs, options)
    run, catalog, jobs = draft.run, draft.structure.catalog, Jobs()
    run.apply(draft.first)
    originals = {run.id: earlier}
    context = RunContext(Recorder(run), toolbox, InnerPlans(toolbox), lambda of: originals.get(of.id), MemoryFiles())
    machine, deadline = Machine(context, draft.structure), time.monotonic() + _SECONDS
    machine.begin()
    try:
        while (left := deadline - time.monotonic()) > 0 and not _enters_a_graph(context.recorder.events, catalog):
            asked, context.jobs, context.recorder.events = context.jobs, [], []
            while context.cancelled:
                jobs.cancel(context.cancelled.pop())
            for job in (each for each in asked if not each.has_effects):
                jobs.start(job, machine.budget.meter)
            if not jobs:
                break
            for job, result in jobs.collect(left):
                machine.finish(job, result)
    finally:
        jobs.cancel_all()
    return run


def _enters_a_graph(events: list[dict[str, Json]], catalog: Catalog) -> bool:
    """A user's graph is the user's code from its first job on."""
    specs = (catalog.find(each["tool"]) for each in events if each["type"] == "step" and "tool" in each)
    return any(spec and spec.graph is not None for spec in specs)
