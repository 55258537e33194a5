"""The built-in tools, each of which is loaded when it is looked up, so that a plan waits only for its own."""

import importlib
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from ..plan.signature import ToolSpec
from ..plan.values import Json
from .catalog import LiveCatalog
from .context import CallContext
from .function import Tool

BUILT_INS = (
    *("llm", "classify", "solve", "search", "wikipedia", "retrieve", "read", "http"),
    *("calculator", "python", "text", "wait", "ask", "plan", "planner", "planner_turn", "planner_review"),
    *("agent", "agent_turn"),
)


async def _not_loaded(args: dict[str, Json], context: CallContext) -> object:
    raise AssertionError("A catalog gives the loaded tool in place of a stand-in.")


STAND_INS = {name: Tool(ToolSpec(name), _not_loaded) for name in BUILT_INS}
"""They hold the built-ins' names and places in a catalog."""


class BuiltIns:
    def __init__(self, as_tool: Callable[[Callable[..., Any]], Tool]) -> None:
        self._as_tool = as_tool
        self._loaded: dict[str, Tool] = {}

    def load(self, name: str) -> Tool:
        if name not in self._loaded:
            function = getattr(importlib.import_module(f".builtin.{name}", __package__), name)
            self._loaded.setdefault(name, self._as_tool(function))
        return self._loaded[name]

    @cached_property
    def aliases(self) -> dict[str, str]:
        return {alias.casefold(): name for name in BUILT_INS for alias in self.load(name).spec.aliases}


class BuiltInCatalog(LiveCatalog):
    """A catalog among whose tools are the `STAND_INS`."""

    def __init__(self, built_ins: BuiltIns, *args: Any) -> None:
        super().__init__(*args)
        self._built_ins = built_ins

    def find(self, name: str) -> ToolSpec | None:
        spec = super().find(name) or super().find(self._built_ins.aliases.get(name.strip().casefold(), ""))
        return spec and self._whole(spec)

    def __iter__(self) -> Iterator[ToolSpec]:
        return (spec for spec in map(self._whole, super().__iter__()) if spec.is_listed)

    def tool(self, name: str) -> Tool:
        tool = super().tool(name)
        return self._built_ins.load(tool.spec.name) if tool.run is _not_loaded else tool

    def _whole(self, spec: ToolSpec) -> ToolSpec:
        stand_in = STAND_INS.get(spec.name)
        return self._built_ins.load(spec.name).spec if stand_in and stand_in.spec is spec else spec
