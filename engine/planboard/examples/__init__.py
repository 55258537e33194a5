"""A workspace that ships in the package, and the way from it into the user's own."""

import re
import shutil
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from ..plan.errors import InputError
from ..plan.problems import did_you_mean
from ..store.files import writing
from ..store.plans import PlanStore
from ..store.settings import load_settings
from ..store.workspace import Workspace

SHIPPED = Workspace(Path(__file__).parent)
_PUBLIC_FUNCTION = re.compile(r"^def ([a-z]\w*)", re.MULTILINE)


class Heading(StrEnum):
    """The sections of the Plans page, in their order."""

    AGENTS = "Agents and planners"
    LOOPS = "Loops, lists and chains"
    RESEARCH = "Research and documents"
    ROUTES = "Routes and rules"


@dataclass(frozen=True)
class Example:
    name: str
    shows: str
    """The feature that it is there to show."""
    heading: Heading
    docs: tuple[str, ...] = ()
    graph: str = ""
    """The name of its file in `graphs/`, and of that graph as a tool."""
    edges: tuple[tuple[str, str], ...] = ()
    """Those between that graph's nodes, so that it can be drawn without being loaded."""

    @property
    def path(self) -> Path:
        return SHIPPED.plans / f"{self.name}.yaml"

    @property
    def text(self) -> str:
        return self.path.read_text(encoding="utf-8")


_LETTERS = (("sort_letters", "pick_larger"), ("sort_letters", "lower_case"))
_KETTLE = ("kettle-care.md", "kettle-warranty.md", "kettle-delivery.md")

EXAMPLES = {
    example.name: example
    for example in (
        Example("order-desk", "Agent", Heading.AGENTS),
        Example("supervisor", "Agents", Heading.AGENTS, docs=_KETTLE),
        Example("plan-and-execute", "Planner", Heading.AGENTS, docs=_KETTLE),
        Example("letter-case-graph", "LangGraph", Heading.AGENTS, graph="letter_case_graph", edges=_LETTERS),
        Example("letter-case", "Routing", Heading.ROUTES),
        Example("support-triage", "Rules", Heading.ROUTES),
        Example("refund-approval", "Approval", Heading.ROUTES),
        Example("ask-documents", "Chat", Heading.RESEARCH, docs=_KETTLE),
        Example("home-town", "ReWOO", Heading.RESEARCH),
        Example("writer-critic", "Reflection", Heading.LOOPS),
        Example("long-text", "Group", Heading.LOOPS),
        Example("corrective-rag", "Loop", Heading.LOOPS, docs=_KETTLE),
        Example("word-problem", "ReWOO", Heading.LOOPS),
        Example("parallel-research", "Parallel", Heading.RESEARCH),
        Example("page-digest", "Web pages", Heading.RESEARCH),
        Example("model-triage", "Classifier", Heading.ROUTES),
    )
}


def install(workspace: Workspace, name: str, author: str | None = None) -> str:
    """Copy an example with its tools, docs and cases, and give the plan's name. No file is overwritten.

    A copy that is still as it was shipped is used again. One that was changed is left alone, and gets a new neighbour.
    """
    if name not in EXAMPLES:
        raise InputError(f'There is no example "{name}".{did_you_mean(name, EXAMPLES)}')
    example, store = EXAMPLES[name], PlanStore(workspace, author)
    supply_tools(workspace, example.text)
    for doc in example.docs:
        _copy_if_absent(SHIPPED.docs / doc, workspace.docs / doc)
    if example.graph:
        _supply_graph(workspace, example.graph)
    unchanged = (each for each in store.names() if each.startswith(name) and store.read(each).text == example.text)
    plan = next(unchanged, None) or store.create(name, example.text).name
    if (cases := example.path.with_suffix(".cases.yaml")).exists():
        _copy_if_absent(cases, store.cases_path(plan))
    return plan


def supply_tools(workspace: Workspace, plan_text: str) -> None:
    """Copy the example tools that a plan names, so that an example runs in whichever dialect it arrives.

    If a file in the workspace so much as mentions one of their names, the user's own version is meant.
    """
    for source in SHIPPED.tools.glob("*.py"):
        names = "|".join(_PUBLIC_FUNCTION.findall(source.read_text(encoding="utf-8")))
        mention = re.compile(rf"\b(?:{names})\b")
        own = (file.read_text(encoding="utf-8", errors="replace") for file in workspace.tools.glob("*.py"))
        if mention.search(plan_text) and not any(map(mention.search, own)):
            _copy_if_absent(source, workspace.tools / source.name)


def _supply_graph(workspace: Workspace, name: str) -> None:
    from ..store.settings_edits import save_graphs

    if name not in load_settings(workspace.root).tables.graphs:
        _copy_if_absent(SHIPPED.root / (file := f"graphs/{name}.py"), workspace.root / file)
        save_graphs(workspace, {name: f"{file}:graph"})


def _copy_if_absent(source: Path, target: Path) -> None:
    with writing(target):
        if not target.exists():
            target.parent.mkdir(exist_ok=True)
            shutil.copyfile(source, target)
