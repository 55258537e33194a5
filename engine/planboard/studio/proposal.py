"""A model's change to a plan, with all that a person needs to decide on it. The Studio and `edit` both show it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ..cases.batches import Batches
from ..cases.model import Written
from ..cases.preview import CasesPreview, preview_cases
from ..formats.opening import open_text
from ..plan.errors import InputError
from ..plan.model import Document, written_steps
from ..plan.problems import errors_in
from ..plan.values import quote
from ..planner.revising import Revision, revise
from ..run.host.runner import Runner
from ..run.model.paths import exact_name
from ..run.model.records import Run
from ..tools.context import CallContext, Usage, total_usage
from ..tools.threads import on_thread

Change: TypeAlias = Literal["added", "changed", "removed"]

_STEPS_TOLD = 40
_QUOTED = 400


@dataclass(frozen=True)
class Proposal:
    base: str
    """The text that it changes."""
    before: Document
    revision: Revision
    cases: CasesPreview | None
    """None if the plan has no cases, or cannot run before or after."""
    usage: Usage | None

    @property
    def changes(self) -> dict[str, Change]:
        old, new = written_steps(self.before), written_steps(self.revision.opened.document)
        found: dict[str, Change] = {name: "changed" for name in new if repr(new[name]) != repr(old.get(name))}
        added: dict[str, Change] = {name: "added" for name in new if name not in old}
        removed: dict[str, Change] = {name: "removed" for name in old if name not in new}
        return found | added | removed

    @property
    def changed_keys(self) -> list[str]:
        """Those of the plan itself, such as `result`, which no card shows."""
        old, new = self.before, self.revision.opened.document
        return [key for key in old | new if key not in ("steps", "layout") and repr(old.get(key)) != repr(new.get(key))]


async def propose(
    runner: Runner,
    text: str,
    instruction: str,
    context: CallContext,
    *,
    cases: Sequence[Written],
    batches: Batches,
    run: Run | None,
    model: str | None = None,
) -> Proposal:
    """Raises InputError or StepError. Its only calls are those to the model."""
    before = await on_thread(lambda: open_text(text, runner.toolbox.catalog()))
    if not before.readable:
        raise InputError(f"The plan cannot be read. Line {before.problems[0].line}: {before.problems[0].message}")
    told = runner.toolbox.redact(_told(run)) if run else ""
    revision = await revise(instruction, text, before, runner.toolbox, context, run=told, model=model)
    preview = None
    if cases and revision.text != text and not errors_in([*before.problems, *revision.opened.problems]):
        after = revision.opened.document
        preview = await on_thread(lambda: preview_cases(runner, cases, batches, before.document, after))
    return Proposal(
        text, before.document, revision, preview, total_usage([each["usage"] for each in context.exchanges])
    )


def _told(run: Run) -> str:
    """The run in short. Of a long one, the steps that failed and the last."""
    records = [(frame.key(record), record) for frame, record in run.walk()]
    failed = [at for at, (_, record) in enumerate(records) if record["error"]][: _STEPS_TOLD // 2]
    chosen = sorted({*failed, *range(len(records))[len(failed) - _STEPS_TOLD :]})
    ending = f"It gave {quote(run.result, _QUOTED)}." if run.status == "done" else run.error or ""
    lines = [f"A run with the inputs {quote(run.setup['inputs'], 5 * _QUOTED)} is {run.status}. {ending}"]
    for key, record in (records[at] for at in chosen):
        facts = {"args": record["args"], "output": record["output"], "error": record["error"], "to": record["to"]}
        known = ", ".join(f"{name}: {quote(each, _QUOTED)}" for name, each in facts.items() if each not in (None, []))
        lines.append(f"- {exact_name(key) if key[1] > 1 else key[0]} is {record['status']}. {record['why']} {known}")
    return "\n".join(lines)
