"""A LangChain tool as one of ours."""

import copy
import sys
from typing import Any

from ...plan.signature import ToolSpec
from ...plan.values import Json
from ..context import CallContext
from ..function import Tool, read_docstring
from ..threads import SideLoop, on_thread
from .printing import prints_to_stderr
from .schemas import fit, parameters_of


def is_langchain_tool(value: object) -> bool:
    # A file that holds one has imported the library already, and no other should pay for that.
    library = sys.modules.get("langchain_core.tools.base")
    return library is not None and isinstance(value, getattr(library, "BaseTool", ()))


def langchain_tool(tool: Any, side_loop: SideLoop) -> Tool:
    from langchain_core.utils.function_calling import convert_to_openai_tool

    schema = convert_to_openai_tool(tool)["function"].get("parameters", {})
    if "__arg1" in schema.get("properties", {}):  # a `Tool`, which takes one text
        schema = {"properties": {"input": {"type": "string"}}, "required": ["input"]}
    spec = ToolSpec(tool.name, read_docstring(tool.description)[0], parameters_of(schema), origin="workspace")

    async def run(args: dict[str, Json], context: CallContext) -> object:
        given = fit(spec, copy.deepcopy(args))

        def invoke() -> object:
            with prints_to_stderr():
                return tool.invoke(given)

        async def ainvoke() -> object:
            with prints_to_stderr():
                return await tool.ainvoke(given)

        if getattr(tool, "coroutine", None):
            return await side_loop.run(ainvoke, context.threads)
        return await on_thread(invoke, context.threads)

    return Tool(spec, run)
