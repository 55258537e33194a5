"""Telling whether a tool may keep something between calls, so that all its calls need the same process."""

import ast
import dis
import logging
import re
import sys
from collections.abc import Iterator
from datetime import date, timedelta
from enum import Enum
from functools import cache
from numbers import Number
from pathlib import Path, PurePath
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType

from ...plan.syntax import syntax_tree
from ..custom.langchain import is_langchain_tool

_CONSTANTS = (type(None), Number, str, bytes, range, Enum, PurePath, date, timedelta, re.Pattern, logging.Logger)
_WRITES = {"STORE_GLOBAL", "DELETE_GLOBAL", "STORE_ATTR", "DELETE_ATTR"}


def keeps_state(tool: object, folder: Path) -> bool:
    """False only if all that it reaches of the workspace's code is functions and constants."""
    seen: dict[int, object] = {}
    unread = [tool]
    while unread:
        if id(value := unread.pop()) not in seen:
            seen[id(value)] = value
            try:
                parts = _parts(value, folder)
            except (OSError, SyntaxError, ValueError):  # such as a file that has changed again
                return True
            if parts is None:
                return True
            unread += parts
    return False


def _parts(value: object, folder: Path) -> list[object] | None:
    """What the value leads to. None if the value itself can change."""
    if isinstance(value, _CONSTANTS):
        return []
    if isinstance(value, tuple | frozenset):
        return list(value)
    if isinstance(value, ModuleType):
        places = [vars(value).get("__file__"), *vars(value).get("__path__", ())]
        return None if any(_is_own(place, folder) for place in places) else []
    if isinstance(value, BuiltinFunctionType):
        return [value.__self__]
    if isinstance(value, staticmethod):
        return [value.__func__]
    if isinstance(value, type):
        if not _is_own(getattr(sys.modules.get(value.__module__), "__file__", None), folder):
            return []
        members = (each for name, each in vars(value).items() if callable(each) or not name.startswith("__"))
        return [*value.__bases__, *members]
    if isinstance(value, FunctionType):
        return _parts_of_function(value, folder)
    if is_langchain_tool(value):
        return list(filter(None, [getattr(value, "func", None), getattr(value, "coroutine", None)])) or None
    return None


def _parts_of_function(function: FunctionType, folder: Path) -> list[object] | None:
    code = function.__code__
    parts = [*vars(function).values(), *(cell.cell_contents for cell in function.__closure__ or ())]
    if not _is_own(code.co_filename, folder):
        return parts  # a library's decorator may hold the workspace's function, and state of its own
    rebound = {"globals", "setattr", *_declared_changing(code.co_filename)}
    if rebound.intersection(code.co_freevars):
        return None
    for each in _instructions(code):
        if each.opname in _WRITES:
            return None
        if each.opname == "IMPORT_NAME":
            top = each.argval.partition(".")[0]
            if (folder / top).is_dir() or (folder / f"{top}.py").exists():
                return None
        elif each.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            if each.argval in rebound:
                return None
            parts.append(function.__globals__.get(each.argval))
    return [*parts, *(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)


@cache
def _declared_changing(file: str) -> set[str]:
    nodes = ast.walk(syntax_tree(Path(file).read_bytes()))
    return {name for node in nodes if isinstance(node, ast.Global | ast.Nonlocal) for name in node.names}


def _is_own(file: str | None, folder: Path) -> bool:
    return file is not None and Path(file).is_relative_to(folder)
