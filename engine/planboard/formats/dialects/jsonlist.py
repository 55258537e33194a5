"""ReWOO as a JSON list of `{plan, evidence: {placeholder, tool, tool_input}}`."""

from ...plan.signature import Catalog
from ...plan.values import Json, as_text
from ..opened import Opened
from .assemble import assemble
from .literals import Literal, as_data, holds_code
from .written import CUT_OFF, NO_CALL, Lines, Written, WrittenStep

JSON_LIST = "json-list"


def fits(steps: list[Json]) -> bool:
    return any(isinstance(each, dict) and each.keys() & {"evidence", "placeholder", "tool_input"} for each in steps)


def read(literal: Literal, lines: Lines, catalog: Catalog, task: str | None) -> Opened:
    """The literal is a mapping with the list under `steps`."""
    written = Written(task=literal.value.get("task") if isinstance(literal.value.get("task"), str) else None)
    for index, entry in enumerate(literal.value["steps"]):
        step = _step(entry if isinstance(entry, dict) else {"plan": entry}, lines.at(literal.offsets["steps", index]))
        if index == literal.broken_step:
            step.flaw = CUT_OFF
        written.steps.append(step)
    if literal.broken_step == len(written.steps):
        written.steps.append(WrittenStep("", lines.at(literal.end), flaw=CUT_OFF))
    return assemble(written, catalog, JSON_LIST, task)


def _step(entry: dict[str, Json], line: int) -> WrittenStep:
    evidence = entry.get("evidence")
    call = evidence if isinstance(evidence, dict) else {"placeholder": evidence, **entry}
    given = call.get("tool_input", call.get("input", call.get("args")))
    said = {key: as_text(as_data(value)) for key, value in {**entry, **call}.items() if value is not None}
    tool = said.get("tool", "").strip()
    return WrittenStep(
        id=said.get("placeholder", said.get("id", "")).strip().lstrip("#"),
        line=line,
        description=said.get("plan", said.get("description", "")),
        tool=tool,
        input=as_data(given),
        flaw=NO_CALL if not tool or holds_code(given) else None,
    )
