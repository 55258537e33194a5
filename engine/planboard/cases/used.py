"""The inner plans and workspace tools that a batch's runs used, so that a later change to one is noticed."""

from dataclasses import dataclass, field

from ..plan.errors import InputError
from ..plan.model import Document
from ..plan.structure import Structure
from ..plan.values import as_text
from ..run.core.changes import is_same_plan
from ..run.host.inner_plans import InnerPlans
from ..run.model.records import Run, args_of
from ..tools.toolbox import Toolbox


@dataclass(frozen=True)
class Used:
    plans: dict[str, Document | None] = field(default_factory=dict)
    """By the `file` that named each. None for one that could not run."""
    tools: dict[str, str] = field(default_factory=dict)
    """The digest of each one's code."""

    def add(self, run: Run) -> None:
        for frame, record in run.walk():
            for item, call in record["calls"].items():
                if code := call.get("code"):
                    self.tools.setdefault(record["tool"], code)
                elif record["tool"] == "plan" and (call.get("plan") or call.get("attempts")):
                    inner = run.frame_under(frame, record, item)
                    self.plans.setdefault(
                        as_text(args_of(record, item).get("file", "")), inner.opening if inner else None
                    )

    def changed(self, toolbox: Toolbox) -> list[str]:
        """Such as "the inner plan refund"."""
        catalog, files = toolbox.catalog(), InnerPlans(toolbox)

        def is_same(file: str, then: Document | None) -> bool:
            try:
                now = files.structure(*files.open(file))
            except InputError:
                return then is None
            return then is not None and is_same_plan(Structure.of(then, catalog), now)

        return [
            *(f"the inner plan {file}" for file, then in self.plans.items() if not is_same(file, then)),
            *(
                f"the tool {name}"
                for name, code in self.tools.items()
                if not (spec := catalog.find(name)) or spec.code != code
            ),
        ]
