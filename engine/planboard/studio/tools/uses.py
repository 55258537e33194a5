"""The plans that use a tool, and what a change to the tools would do to them."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from typing_extensions import TypedDict

from ...formats.opening import open_text
from ...plan.errors import InputError
from ...plan.signature import Catalog, ToolSpec
from ...plan.tool_uses import ToolMention, UseKind, tool_mentions
from ...store.plans import PlanStore
from ...tools.function import Loaded
from ...tools.toolbox import Toolbox

_HOW: dict[UseKind, str] = {
    "step": "calls",
    "accept": "checks its output with",
    "route": "routes by",
    "offered": "offers",
}


class PlanUse(TypedDict):
    tool: str
    plan: str
    step: str
    how: str
    """Such as "calls", between the step and the tool."""


def uses_of(toolbox: Toolbox, names: Collection[str]) -> list[PlanUse]:
    """A name counts also while its file cannot be loaded."""
    return [
        PlanUse(tool=each.tool.name, plan=plan, step=each.name, how=_HOW[each.kind])
        for plan, each in _mentions(toolbox, names)
    ]


def breaks(toolbox: Toolbox, after: Loaded, renamed: dict[str, str]) -> list[str]:
    """A sentence for each use of a tool that would be gone, be another tool, or no longer fit its arguments."""
    before, catalog = toolbox.own_tools(), toolbox.catalog()
    files = {name: renamed.get(file, file) for name, file in before.files.items()}
    specs = {tool.spec.name.casefold(): tool.spec for tool in after.tools}
    changed = [name for name in {*files, *specs} if name in catalog]
    found = []
    for plan, (tool, kind, name, step) in _mentions(toolbox, changed):
        key, use = tool.name.casefold(), f"In {plan}, #{name} {_HOW[kind]} {tool.name}"
        if key not in specs:
            found.append(f"{use}, which would be gone.")
        elif after.files[key] != files.get(key):
            found.append(f"{use}, which would now be the function in tools/{after.files[key]}.")
        elif kind == "step" and not tool.misfits(step.args) and (misfits := specs[key].misfits(step.args)):
            found.append(f"In {plan}, #{name} would no longer fit: {misfits[0]}")
        elif kind in ("accept", "route") and not tool.misfits([""]) and (misfits := specs[key].misfits([""])):
            found.append(f"{use}, which would no longer take just the output.")
    return found


def _mentions(toolbox: Toolbox, names: Collection[str]) -> Iterator[tuple[str, ToolMention]]:
    known, store = toolbox.catalog(), PlanStore(toolbox.workspace)
    catalog = Catalog([*known, *(ToolSpec(name, origin="workspace") for name in names if name not in known)])
    tools = [catalog.require(name) for name in names]
    words = {word.casefold() for tool in tools for word in (tool.name, *tool.aliases)}
    wanted = {tool.name for tool in tools}
    for plan in store.names():
        with suppress(InputError):  # a file that cannot be opened runs nothing
            text = store.read(plan).text
            folded = text.casefold()
            # Reading a plan costs far more than searching it. JSON may spell a name with escapes.
            if any(word in folded for word in (*words, "\\u")) and (structure := open_text(text, catalog).structure):
                yield from ((plan, each) for each in tool_mentions(structure.plan, catalog) if each.tool.name in wanted)
