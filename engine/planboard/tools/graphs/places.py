"""Where a graph's code is, from an entry of [graphs]: `graph.py`, `graph.py:name` or `langgraph.json:name`."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from ...plan.errors import InputError
from ...plan.problems import did_you_mean
from ...plan.values import Json, as_list
from ...store.tables.common import parse_variables, read_text

PROJECT_FILE = "langgraph.json"
NO_GRAPH = "{} has no LangGraph graph at its top level, and no function without parameters that returns one."
_PROJECT_MARKS = (PROJECT_FILE, "pyproject.toml", "setup.py", "requirements.txt", ".git")


@dataclass(frozen=True)
class Place:
    root: Path
    """The project's folder, in which its code runs."""
    code: str
    """A file's path, or the name of a module."""
    name: str
    """The graph's name in that module. Empty for the module's only graph."""
    folders: tuple[Path, ...] = ()
    """The local `dependencies` of langgraph.json."""
    is_served: bool = False
    """Whether it is written for LangGraph's server, which gives every graph a store."""


@dataclass(frozen=True)
class Project:
    place: Place
    variables: dict[str, str]


def split_entry(entry: str) -> tuple[str, str]:
    """The path and the name. The colon of a Windows drive is part of the path."""
    path, _, name = entry.strip().rpartition(":")
    is_drive = len(path) == 1 and path.isalpha()
    return (path, name.strip()) if path and not is_drive and not {"/", "\\"} & set(name) else (entry.strip(), "")


def project_of(base: Path, entry: str) -> Project:
    """Raises InputError."""
    written, name = split_entry(entry)
    path = Path(os.path.normpath(base / os.path.expanduser(written)))
    path = path / PROJECT_FILE if path.is_dir() else path
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if path.suffix == ".json":
        return _served(path, name)
    if path.suffix != ".py":
        advice = " Export the notebook as a script first." if path.suffix == ".ipynb" else ""
        raise InputError(f"{path.name} is neither a Python file nor a {PROJECT_FILE}.{advice}")
    marked = (each for each in path.parents if any((each / mark).exists() for mark in _PROJECT_MARKS))
    root = next((each for each in marked if each not in (Path.home(), *Path.home().parents)), path.parent)
    root = path.parent if (path.parent / ".env").is_file() else root
    return Project(Place(root, str(path), name), parse_variables(read_text(root / ".env")))


def graphs_in(path: Path) -> dict[str, str]:
    """The `graphs` of a langgraph.json. Raises InputError."""
    return _graphs(path, _read(path))


def _served(path: Path, name: str) -> Project:
    root, config = path.parent, _read(path)
    graphs = _graphs(path, config)
    if not name and len(graphs) == 1:
        (name,) = graphs
    if name not in graphs:
        lack = f'has no graph "{name}".{did_you_mean(name, graphs)}' if name else "has several graphs."
        raise InputError(f"{path.name} {lack} Name one after a colon: {', '.join(graphs)}.")
    code, attribute = split_entry(graphs[name])
    if code.endswith(".py") or "/" in code:
        code = os.path.normpath(root / code)
        if not os.path.isfile(code):
            raise InputError(f"{path.name} names {graphs[name]}, and there is no such file.")
    local = (root / each for each in as_list(config.get("dependencies")) if isinstance(each, str) and each[:1] == ".")
    place = Place(root, code, attribute, tuple(Path(os.path.normpath(each)) for each in local), is_served=True)
    if isinstance(env := config.get("env"), dict):
        return Project(place, {key: str(value) for key, value in env.items()})
    if isinstance(env, str):
        return Project(place, parse_variables(read_text(root / env)))
    return Project(place, {})


def _read(path: Path) -> dict[str, Json]:
    try:
        config = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path.name} is not valid JSON: {error.msg} (line {error.lineno}).") from None
    return config if isinstance(config, dict) else {}


def _graphs(path: Path, config: dict[str, Json]) -> dict[str, str]:
    listed = config["graphs"].items() if isinstance(config.get("graphs"), dict) else ()
    named: dict[str, Json] = {name: each.get("path") if isinstance(each, dict) else each for name, each in listed}
    if not named or not all(isinstance(each, str) for each in named.values()):
        raise InputError(f'{path.name} needs "graphs", such as {{"agent": "./graph.py:graph"}}.')
    in_python = {name: each for name, each in named.items() if not split_entry(each)[0].endswith((".ts", ".js"))}
    if not in_python:
        raise InputError(f"{path.name} names {next(iter(named.values()))}, and only graphs in Python can be opened.")
    return in_python
