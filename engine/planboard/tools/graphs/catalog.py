"""A catalog in which a user's graph is loaded when it is looked up, so that other plans do not wait for it."""

import operator
from collections.abc import Callable
from typing import Any

from ...plan.signature import ToolSpec
from ..built_ins import BuiltInCatalog
from ..function import Tool
from .hosted import only_as_a_step


class GraphCatalog(BuiltInCatalog):
    def __init__(self, load_graph: Callable[[str], ToolSpec], *args: Any) -> None:
        super().__init__(*args)
        self._load_graph = load_graph

    def find(self, name: str) -> ToolSpec | None:
        spec = super().find(name)
        if spec and spec.graph == {} and not spec.fault:
            spec = self._tools[spec.name.casefold()] = self._load_graph(spec.name)
        return spec

    def is_same(self, other: "GraphCatalog") -> bool:
        """Servers and graphs are asked again by each new catalog, so one that has any is like no other."""
        specs, others = ([tool.spec for tool in each._listed.values()] for each in (self, other))
        is_fixed = not (self._asked or any(each.origin == "mcp" or each.graph is not None for each in specs))
        is_as_loaded = len(specs) == len(others) and all(map(operator.is_, specs, others))
        return is_fixed and is_as_loaded and (self._secrets, self.embeds) == (other._secrets, other.embeds)

    def tool(self, name: str) -> Tool:
        spec = self.require(name)
        return super().tool(name) if spec.graph is None else Tool(spec, only_as_a_step)
