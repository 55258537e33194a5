"""A LangChain tool as one of ours."""

import copy
import sys
from typing import Any

from ...plan.signature import ToolSpec
from ...plan.values import Json
from ..function import read_docstring
from .schemas import fit, parameters_of


def is_langchain_tool(value: object) -> bool:
    # A file that holds one has imported the library already, and no other should pay for that.
    library = sys.modules.get("langchain_core.tools.base")
    return library is not None and isinstance(value, getattr(library, "BaseTool", ()))


def langchain_spec(tool: Any) -> ToolSpec:
    from langchain_core.utils.function_calling import convert_to_openai_tool

    schema = convert_to_openai_tool(tool)["function"].get("parameters", {})
    if "__arg1" in schema.get("properties", {}):  # a `Tool`, which takes one text
        schema = {"properties": {"input": {"type": "string"}}, "required": ["input"]}
    return ToolSpec(tool.name, read_docstring(tool.description)[0], parameters_of(schema), origin="workspace")


def invoke(tool: Any, spec: ToolSpec, args: dict[str, Json]) -> Any:
    """The output, or an awaitable of it."""
    given = fit(spec, copy.deepcopy(args))
    return tool.ainvoke(given) if getattr(tool, "coroutine", None) else tool.invoke(given)
