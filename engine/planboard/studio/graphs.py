"""Opening a user's graph: listing it in planboard.toml, and writing the plan whose one step runs it."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from ..formats import planfile
from ..plan.errors import InputError
from ..plan.form import InputType
from ..plan.model import Document
from ..plan.nodes import READ_FIRST, UNDECLARED
from ..plan.read import name_refusal, read_plan
from ..plan.signature import Parameter, ToolSpec
from ..plan.values import Json
from ..store.plans import PlanStore
from ..store.settings import load_settings
from ..store.settings_edits import save_graphs
from ..tools.graphs.places import PROJECT_FILE, graphs_in, project_of, split_entry
from ..tools.toolbox import Toolbox

_BLAND = {"graph", "app", "agent", "workflow", "builder", "main", "src", "__init__", "make_graph", "build_graph"}
_TYPES: dict[str, InputType] = {
    "integer": "number",
    "number": "number",
    "boolean": "boolean",
    "array": "list",
    "object": "json",
}
_MOST_UPS = 3
"""A path that climbs further from the workspace is written in full."""


@dataclass(frozen=True)
class OpenedGraph:
    graphs: dict[str, str]
    """All of the file's or project's, as [graphs] has them."""
    name: str
    plan: str


def open_graph(toolbox: Toolbox, typed: str) -> OpenedGraph:
    """`typed` is a file or a project's folder, and may end in `:name`. Raises InputError."""
    written, wanted = split_entry(typed)
    path = Path(os.path.abspath(os.path.expanduser(written)))
    if path.is_dir():
        path = path / PROJECT_FILE
        if not path.is_file():
            raise InputError(f"{path.parent} has no {PROJECT_FILE}. Name the Python file that builds the graph.")
    near = _from_workspace(path, toolbox.workspace.root)
    settings = load_settings(toolbox.workspace.root)
    if path.suffix == ".json" and path.is_file():
        found = list(graphs_in(path))
        project_of(path.parent, f"{path}:{wanted or found[0]}")
    else:
        found = [wanted] if wanted else toolbox.graphs.names_in(settings, near)
    names = _listed(toolbox, path, {each: f"{near}:{each}" for each in found})
    graphs = {names[each]: f"{near}:{each}" for each in found}
    name, new = names[wanted or found[0]], graphs.keys() - settings.tables.graphs.keys()
    save_graphs(toolbox.workspace, dict(graphs))
    spec = toolbox.catalog().require(name)
    if spec.fault:
        save_graphs(toolbox.workspace, dict.fromkeys(new))
        raise InputError(spec.fault)
    return OpenedGraph(graphs, name, _plan_for(PlanStore(toolbox.workspace), spec))


def _from_workspace(path: Path, root: Path) -> str:
    relative = Path(os.path.relpath(path, root)) if path.anchor == root.anchor else path
    return (relative if relative.parts.count("..") <= _MOST_UPS else path).as_posix()


def _listed(toolbox: Toolbox, path: Path, entries: dict[str, str]) -> dict[str, str]:
    """A name as a tool for each graph: the one that it has, or one that says what it is and hides no other tool."""
    known = {entry: name for name, entry in toolbox.settings.tables.graphs.items()}
    taken = {each.casefold() for tool in toolbox.catalog() for each in (tool.name, *tool.aliases)}
    around = [path.stem] * (path.suffix == ".py") + [each.name for each in path.parents]
    home = next((each for each in around if each not in _BLAND), "my")
    names = {}
    for own, entry in entries.items():
        wishes = [home if own in _BLAND else own, f"{home}_{own}", *(f"{home}_{own}_{at}" for at in range(2, 1_000))]
        names[own] = known.get(entry) or next(each for each in map(_as_name, wishes) if each.casefold() not in taken)
        taken.add(names[own].casefold())
    return names


def _as_name(text: str) -> str:
    name = re.sub(r"\W+", "_", text).strip("_")[:60]
    return name if name_refusal(name) is None else f"graph_{name}"


def _plan_for(store: PlanStore, spec: ToolSpec) -> str:
    """A plan that was made for the graph before is used again. It follows a change in the graph's input."""
    document = _document(spec)
    for name in store.names():
        stored = store.read(name)
        old = planfile.read(stored.text).document if spec.name in stored.text else {}
        steps = read_plan(old)[0].steps
        if len(steps) != 1 or steps[0].tool != spec.name:
            continue
        if spec.misfits(steps[0].args) or (name == spec.name and _asks_for_more(document, old)):
            changed = {key: document[key] for key in ("inputs", "form", "steps") if key in document}
            kept = {key: value for key, value in old.items() if key != "form"}
            store.save(name, planfile.write(kept | changed), stored.revision)
        return name
    return store.create(spec.name, planfile.write(document)).name


def _asks_for_more(new: Document, old: Document) -> bool:
    given = read_plan(old)[0].steps[0].args
    needed = {name for name, default in new["inputs"].items() if default is None}
    return isinstance(given, dict) and not needed <= given.keys()


def _document(spec: ToolSpec) -> Document:
    asked = [each for each in spec.parameters if not each.schema.get(UNDECLARED)]
    fields = {each.name if name_refusal(each.name) is None else _as_name(each.name): each for each in asked}
    step_id = _as_name(spec.name)
    step_id += "_graph" * (step_id in fields)
    form = {name: field for name, each in fields.items() if (field := _field(each))}
    return {
        "name": spec.name,
        "description": spec.description,
        "inputs": {name: _default(each) for name, each in fields.items()},
        **({"form": form} if form else {}),
        "steps": [{"id": step_id, "tool": spec.name, "args": {each.name: f"#{name}" for name, each in fields.items()}}],
    }


def _default(parameter: Parameter) -> Json:
    """Blank stands for an input that the graph is not given."""
    if parameter.default is not None:
        return parameter.default
    return None if parameter.required or parameter.schema.get(READ_FIRST) else ""


def _field(parameter: Parameter) -> dict[str, Json]:
    schema = parameter.schema
    choices = [each for each in schema.get("enum", ()) if isinstance(each, str | int | float)]
    kind = _TYPES.get(schema["type"]) if isinstance(schema.get("type"), str) else None
    field = {"type": None if choices else kind, "choices": choices, "help": parameter.description}
    return {key: value for key, value in field.items() if value}
