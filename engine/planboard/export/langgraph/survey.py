"""What a plan and the plans that it calls use, and what of that cannot be exported."""

from dataclasses import dataclass, field

from ...formats.opening import open_file
from ...plan.check import check
from ...plan.conditions import tests_of
from ...plan.errors import InputError
from ...plan.groups import every_step
from ...plan.model import Document, Plan, Step
from ...plan.offered import plan_named
from ...plan.problems import InvalidPlan, refuse_errors
from ...plan.read import read_plan
from ...plan.signature import Catalog, ToolSpec
from ...plan.structure import Structure
from ...plan.values import Json, as_text, quote
from ...store.plans import PlanStore
from ...store.workspace import Workspace
from ...tools.agents.conversation import TURN
from .graph_py import InnerModule, asks_person, is_reserved, offered_by, waits_for_person
from .literals import Namespace, snake_case

MAIN = "graph"
_PARTS = (".name", ".type", ".size")
_TOOL_TESTS = ("python", "tool", "judge")


@dataclass
class Module:
    structure: Structure
    inner: dict[str, InnerModule] = field(default_factory=dict)
    """The module of each file that its steps run or offer."""


class Survey:
    """What a plan uses. Making one raises InputError if the plan has errors or cannot be exported."""

    def __init__(self, document: Document, workspace: Workspace, catalog: Catalog, file_name: str) -> None:
        refuse_errors(check(document, catalog))
        names = map(snake_case, [read_plan(document)[0].name, file_name])
        self.title = next((name for name in names if name and name.isascii()), "plan")
        """Importable names start with it, so that two exports can be used side by side."""
        self.package = f"{self.title}_runtime"
        self._workspace = workspace
        self._catalog = catalog
        self._module_names = Namespace([self.package, f"{self.title}_toolkit"])
        self._opened: dict[str, str | None] = {}
        self.tools: dict[str, ToolSpec] = {}
        self.built_ins: set[str] = set()
        """Those that are called, or whose alias is used for a workspace's tool of their name."""
        self.tests: set[str] = set()
        """The keys of the conditions, such as "judge", with "schema" if a model's reply must fit one."""
        self.toolkit: str | None = None
        """The module that lists the tools. There is none if the steps only fill in text."""
        self.modules: dict[str, Module] = {}
        self._add(MAIN, document)
        if self.reaches("model") and any(_shows_files(each.structure) for each in self.modules.values()):
            self.built_ins.add("read")  # which gives a model the text of a file in its prompt
        steps = [step for module in self.modules.values() for step in module.structure.plan.steps]
        is_text = all(tool.is_built_in("text") for tool in self.tools.values()) and self.tests.isdisjoint(_TOOL_TESTS)
        if not is_text or any(step.group or step.for_each or step.approve or step.accept is not None for step in steps):
            self.toolkit = f"{self.title}_toolkit"

    def reaches(self, what: str) -> bool:
        return any(tool.reaches == what for tool in self.tools.values()) or (what == "model" and "judge" in self.tests)

    def _add(self, name: str, document: Document) -> None:
        module = self.modules[name] = Module(Structure.of(document, self._catalog))
        for each in filter(is_reserved, module.structure.plan.inputs):
            raise InputError(f'The input "{each}" cannot be exported: LangGraph keeps that name for itself. Rename it.')
        self._add_steps(module, module.structure)

    def _add_steps(self, module: Module, structure: Structure) -> None:
        for step in structure.plan.steps:
            if inner := structure.groups.get(step.id):
                self._add_group(module, step, inner)
            tool = self._catalog.require(step.tool) if inner else self._use(step.tool)
            if tool.graph is not None:
                reason = f"{tool.name} is a LangGraph graph of your own, whose code Planboard does not copy"
                raise _refusal(step, reason, "Export the plan without that step, and add your graph to it as a node.")
            if tool.is_built_in("planner"):
                reason = "a planner step needs Planboard to check and run the plans that its model writes"
                raise _refusal(step, reason, "Run it, use Keep as plan, and export those steps.")
            for _, key, operand in tests_of(step, self._catalog.__contains__):
                self.tests.add(key)
                if key == "tool" and any(structure.names_at(step, in_args=False).references(operand)):
                    raise _refusal(step, "a condition's tool is chosen while the plan runs", "Name the tool.")
                if key == "tool":
                    self._use(as_text(operand))
            if (tool.is_built_in("llm") or tool.is_built_in("agent")) and "schema" in tool.name_arguments(step.args):
                self.tests.add("schema")
            if tool.is_built_in("agent"):
                self._add_agent(module, step)
            if tool.reaches == "plan":
                self._add_inner(module, structure, step, tool.name_arguments(step.args))

    def _add_agent(self, module: Module, step: Step) -> None:
        if step.timeout and asks_person(step, self._catalog):
            raise _refusal(step, "its time-out cannot stand still while it waits for a person", "Take it off.")
        self._use(TURN)
        for name in offered_by(step, self._catalog):
            if file := plan_named(name):
                self._use("plan")
                self._add_file(module, step, file)
            elif self._use(name).is_built_in("llm"):
                self.tests.add("schema")

    def _add_group(self, module: Module, step: Step, inner: Structure) -> None:
        if step.retries:
            raise _refusal(step, "its retries would run the group from the start", "Retry its steps.")
        if step.timeout and waits_for_person(inner):
            raise _refusal(step, "its time-out cannot stand still while it waits for a person", "Set it on its steps.")
        self._add_steps(module, inner)

    def _use(self, name: str) -> ToolSpec:
        tool = self._catalog.require(name)
        if tool.origin == "built-in" or name.strip().casefold() != tool.name.casefold():
            self.built_ins.add(tool.name.casefold())
        return self.tools.setdefault(tool.name, tool)

    def _add_inner(self, outer: Module, structure: Structure, step: Step, args: dict[str, Json]) -> None:
        if any(structure.names_at(step).scan(file := as_text(args["file"]))):
            raise _refusal(step, "the plan that it runs is chosen while it runs", "Name the file.")
        if step.retries:
            raise _refusal(step, "its retries would run the inner plan from the start", "Retry the inner steps.")
        for unknown in sorted(args.keys() - {"file", *self._add_file(outer, step, file).inputs}):
            raise _refusal(step, f"the plan {quote(file)} has no input {quote(unknown)}", "Remove that argument.")

    def _add_file(self, outer: Module, step: Step, file: str) -> Plan:
        if file not in self._opened:
            self._opened[file] = None
            name = self._module_names.claim(f"{self.title}_{snake_case(file) or 'inner'}")
            self._add(name, self._open(step, file))
            self._opened[file] = name
        if (found := self._opened[file]) is None:
            raise _refusal(step, f"the plan {quote(file)} calls itself", "Use a repeat rule.")
        inner = self.modules[found]
        outer.inner[file] = InnerModule(found, inner.structure.plan)
        if waits_for_person(inner.structure):
            raise _refusal(step, f"the plan {quote(file)} waits for a person", "Move that step to the outer plan.")
        return inner.structure.plan

    def _open(self, step: Step, file: str) -> Document:
        if (path := PlanStore(self._workspace).inner_path(file)) is None:
            raise _refusal(step, f"there is no plan {quote(file)} in plans/", "Correct its name.")
        opened = open_file(path, self._catalog)
        try:
            refuse_errors(opened.problems)
        except InvalidPlan as error:
            raise _refusal(step, f"the plan {quote(file)} cannot run", str(error)) from error
        return opened.document


def _shows_files(structure: Structure) -> bool:
    """Whether a file input may come to stand in a prompt: it is used whole, and not just by what takes files."""
    files = {name for name, each in structure.plan.form.items() if each.takes_files}
    for _, step in every_step(structure.plan) if files else ():
        tool = structure.catalog.find(step.tool)
        named = tool.name_arguments(step.args) if tool and step.group is None else {}
        written = [step.for_each, *(value for name, value in named.items() if name not in ("images", "files"))]
        if any(each.name in files and not each.path.endswith(_PARTS) for each in structure.names.references(written)):
            return True
    return False


def _refusal(step: Step, reason: str, advice: str) -> InputError:
    return InputError(f"{step.id} cannot be exported to LangGraph: {reason}. {advice}")
