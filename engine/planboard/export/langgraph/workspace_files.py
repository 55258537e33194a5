"""What an export takes from the workspace: tool files, docs, settings, and the names of keys."""

import ast
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

import tomlkit

from ...plan.documents import is_path, written_sources
from ...plan.errors import InputError
from ...plan.groups import every_step
from ...plan.structure import Structure
from ...plan.syntax import syntax_tree
from ...plan.values import Json, as_text
from ...store.settings import Settings
from ...store.tables.common import AUTOMATIC_VARIABLES, read_text
from ...store.workspace import Workspace
from ...tools.documents.folder import list_documents
from .shipping import closure
from .survey import Survey

TABLE_OF = {name: name for name in ("http", "mcp", "search", "wikipedia")} | {"read": "http", "retrieve": "embedding"}
"""The table of planboard.toml that a built-in tool, or a kind of tool, reads."""

_ERRORS_IMPORT = re.compile(rb"\bfrom planboard\.plan\.errors import\b")
_ENGINE_IMPORT = re.compile(rb"^(?:\xef\xbb\xbf)?\s*(?:from|import) planboard\b", re.MULTILINE)


def tool_files(survey: Survey, workspace: Workspace, package: str) -> tuple[dict[str, bytes], set[str]]:
    """The files that define the plan's own tools, with those that they import, and the outside modules they need."""
    roots = [
        path for tool in survey.tools.values() if tool.origin == "workspace" for path in _homes(tool.name, workspace)
    ]
    try:
        found = closure(roots, plain_from=workspace.tools)
    except SyntaxError as error:
        raise InputError(f"A file that the plan's tools import is not valid Python: {error}.") from error
    files = {}
    for path in sorted(path for path in found if path.is_relative_to(workspace.tools)):
        name = path.relative_to(workspace.root).as_posix()
        files[name] = _ERRORS_IMPORT.sub(f"from {package}.plan.errors import".encode(), path.read_bytes())
        if _ENGINE_IMPORT.search(files[name]):
            raise InputError(f"{name} cannot be exported: it imports planboard, which the export runs without.")
    modules = {module for each in found.values() for module in each.modules}
    return files, modules - {"planboard"}


def _homes(tool: str, workspace: Workspace) -> list[Path]:
    """The files that define the name. A LangChain tool may be named elsewhere, and then any file could hold it."""
    trees = {}
    for path in workspace.tools.glob("[!._]*.py"):
        try:
            trees[path] = syntax_tree(path.read_bytes())
        except (SyntaxError, ValueError, OSError):
            continue  # it has no tools
    defining = [path for path, tree in trees.items() if tool in _defined(tree)]
    return defining or list(trees)


def _defined(tree: ast.Module) -> Iterator[object]:
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield node.name
            naming = [part for each in node.decorator_list for part in ast.walk(each)]
            yield from (part.value for part in naming if isinstance(part, ast.Constant))


def docs(survey: Survey, workspace: Workspace) -> dict[str, bytes]:
    """All of them for a plan that searches docs/ or makes up a path. Else those whose path the plan holds."""
    structures = [module.structure for module in survey.modules.values()]
    written = as_text([[each.plan.inputs, [step.args for _, step in every_step(each.plan)]] for each in structures])
    takes_files = any(asked.takes_files for each in structures for asked in each.plan.form.values())
    if survey.built_ins.isdisjoint(("read", "retrieve")) and not (takes_files or '"images":' in written):
        return {}
    needs_all = any(map(_may_open_any, structures))
    listed = (each for each in list_documents(workspace.docs) if not each.error)
    return {each.name: each.path.read_bytes() for each in listed if needs_all or each.path.name in written}


def _may_open_any(structure: Structure) -> bool:
    for _, step in every_step(structure.plan):
        if (tool := structure.catalog.find(step.tool)) and tool.origin == "built-in":
            named = tool.name_arguments(step.args)
            if tool.name == "retrieve" and named.get("files") is None:
                return True
            written = named.get({"read": "source", "retrieve": "files"}.get(tool.name, ""))
            if any("#" in each and is_path(each) for each in written_sources(written)):
                return True
    return False


def settings_tables(survey: Survey, workspace: Workspace) -> dict[str, Json]:
    """The parts of planboard.toml that the plan uses."""
    tables = tomllib.loads(read_text(workspace.settings_file))
    served = [tool.name for tool in survey.tools.values() if tool.origin == "mcp"]
    servers = tables.get("mcp", {})
    tables["mcp"] = {name: servers[name] for name in servers if any(tool.startswith(f"{name}.") for tool in served)}
    used = {"tracing", "mcp", *(TABLE_OF[name] for name in survey.built_ins if name in TABLE_OF)}
    used |= {"default_model", "models"} if survey.reaches("model") else set()
    return {name: table for name, table in tables.items() if name in used and table}


def settings_text(tables: dict[str, Json]) -> str:
    return "# Where the tools' services are. Keys go in .env.\n" + tomlkit.dumps(tables)


def variable_names(survey: Survey, settings: Settings, tables: dict[str, Json], tool_source: bytes) -> list[str]:
    """The variables that the export may need."""
    holders = [*tables.get("models", {}).values(), *tables.get("http", {}).get("keys", {}).values()]
    names = [each.get("api_key_env") for each in [*holders, tables.get("embedding", {})]]
    for server in tables.get("mcp", {}).values():
        names += [server.get("api_key_env"), *server.get("env", [])]
    if survey.reaches("model") and "models" not in tables:
        names += [name for name in AUTOMATIC_VARIABLES if settings.variable(name)] or ["OPENAI_API_KEY"]
    if "search" in survey.built_ins:
        names.append(settings.tables.search.api_key_env)
    if settings.tables.tracing:
        names.append("LANGSMITH_API_KEY")
    names += [name for name in settings.saved if name.encode() in tool_source]
    return list(dict.fromkeys(filter(None, names)))
