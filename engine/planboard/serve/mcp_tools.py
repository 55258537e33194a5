"""Plans as MCP tools. No tool answers an approval: the model that asks for a step must not be the one to allow it."""

from functools import lru_cache

from anyio import to_thread
from mcp import MCPError, types
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.lowlevel import Server

from ..plan.chat import HISTORY, without
from ..plan.errors import InputError, PlanboardError
from ..plan.model import Plan
from ..plan.problems import InvalidPlan
from ..plan.values import Json, as_text, quote
from .mcp_files import file_blocks, read_link
from .offers import CHAT_HELP, RUN_READER, RUN_STOPPER, Offers, ServedPlan, identifier, parameter_name
from .runs import ServedRuns

PATIENCE = 45.0
"""Seconds that a call waits for its run, which is less than the minute after which clients commonly give up."""
_RUN = {
    "type": "object",
    "properties": {"run": {"type": "string", "description": "The run's id."}},
    "required": ["run"],
}
_READER = types.Tool(
    name=RUN_READER,
    title="Get a run",
    description="Get the result of a plan's run that was still running, or was waiting for a person.",
    input_schema=_RUN,
    annotations=types.ToolAnnotations(read_only_hint=True),
)
_STOPPER = types.Tool(
    name=RUN_STOPPER,
    title="Cancel a run",
    description="Stop a plan's run that is queued, is still running, or waits for a person.",
    input_schema=_RUN,
    annotations=types.ToolAnnotations(idempotent_hint=True),
)


def mcp_server(offers: Offers, runs: ServedRuns, version: str) -> Server[Json]:
    async def list_tools(_: ServerRequestContext[Json], __: object) -> types.ListToolsResult:
        found = await to_thread.run_sync(offers.all)
        return types.ListToolsResult(tools=[*(_tool(offer) for offer in found if offer.runnable), _READER, _STOPPER])

    @lru_cache(maxsize=1)
    def lists_of(_: tuple[ServedPlan, ...]) -> dict[str, HandlerResult]:
        return {}

    async def keep_lists(ctx: ServerRequestContext[Json, Json], call_next: CallNext) -> HandlerResult:
        """The library would validate and shape each tool again, for the protocol version of each request."""
        if ctx.method != "tools/list" or any(name != "_meta" for name in ctx.params or ()):
            return await call_next(ctx)
        lists = lists_of(await to_thread.run_sync(offers.all))
        if ctx.protocol_version not in lists:
            lists[ctx.protocol_version] = await call_next(ctx)
        return lists[ctx.protocol_version]

    def run_for(tool: str, arguments: dict[str, Json]) -> str:
        if tool not in (RUN_READER, RUN_STOPPER):
            if (name := offers.name_behind(tool)) is None:
                raise MCPError(types.INVALID_PARAMS, f"There is no tool {quote(tool)}.")
            plan = offers.named(name).plan
            inputs = {parameter_name(each): each for each in plan.inputs}
            given = {inputs.get(key, key): value for key, value in arguments.items()}
            chat = given.pop(_chat_parameter(plan), None) if plan.chat else None
            return runs.start(name, given, chat=chat or None)[0]
        if not isinstance(run_id := arguments.get("run"), str):
            raise InputError('Give the id of a run as "run".')
        runs.check_reach(run_id)
        if tool == RUN_STOPPER:
            runs.cancel(run_id)
        return run_id

    async def call_tool(_: ServerRequestContext[Json], call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            run_id = await to_thread.run_sync(run_for, call.name, call.arguments or {})
            await runs.settle(run_id, PATIENCE)
            run = await to_thread.run_sync(runs.outcome, run_id)
        except InvalidPlan as error:
            lines = (f"Line {problem.line}: {problem.message}" for problem in error.problems)
            return _result("\n".join(["The plan has errors, and cannot run.", *lines]), is_error=True)
        except PlanboardError as error:
            return _result(str(error), is_error=True)
        is_error = call.name != RUN_STOPPER and run["status"] in ("failed", "cancelled", "interrupted")
        result = _result(_sentence(run), run, is_error=is_error)
        result.content += await to_thread.run_sync(file_blocks, runs.files, run["result"])
        return result

    async def list_resources(_: ServerRequestContext[Json], __: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[])  # a file is reached by the link in a result

    async def read_resource(_: object, asked: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        return await to_thread.run_sync(read_link, runs.files, str(asked.uri))

    server: Server[Json] = Server(
        "planboard",
        version=version,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_read_resource=read_resource,
        get_tool_input_schema=lambda _: None,  # or each call would first read and check every plan
    )
    server.middleware.append(keep_lists)
    return server


def _tool(offer: ServedPlan) -> types.Tool:
    return types.Tool(
        name=identifier(offer.name),
        title=offer.title,
        description=offer.plan.description or offer.title,
        input_schema=_input_schema(offer),
    )


def _input_schema(offer: ServedPlan) -> dict[str, Json]:
    """A respelled input is described by its own name, which is all that tells a model what it is for."""
    schema = offer.input_schema
    properties = {
        parameter_name(name): each if parameter_name(name) == name else {"title": name, "description": name} | each
        for name, each in schema["properties"].items()
    }
    if offer.plan.chat:
        properties = without(properties, [HISTORY]) | {
            _chat_parameter(offer.plan): {"type": "string", "description": CHAT_HELP}
        }
    return schema | {"properties": properties, "required": list(map(parameter_name, schema["required"]))}


def _chat_parameter(plan: Plan) -> str:
    return "planboard_chat" if "chat" in plan.inputs else "chat"


def _sentence(run: dict[str, Json]) -> str:
    subject = f"Run {run['run']}"
    later = f'Do not start it again. Get its result later from {RUN_READER}, with run="{run["run"]}".'
    match run["status"]:
        case "done":
            return as_text(run["result"])
        case "failed" | "interrupted":
            return f"{subject} did not finish. {run['error']}"
        case "cancelled":
            return f"{subject} was stopped. {run['error'] or ''}".rstrip()
        case "queued":
            return f"{subject} waits for a worker. {later}"
        case "paused":
            return f"{subject} has been paused by a person. {later}"
        case "waiting":
            needs = "; ".join(map(_need, run["waits"])) or "an inner run is paused"
            return f"{subject} waits for a person, on Planboard's Runs page: {needs}. {later}"
    return f"{subject} is still running. {later}"


def _need(wait: dict[str, Json]) -> str:
    if wait["kind"] != "approve":
        return f"{wait['step']} asks {quote(wait['question'])}"
    again = " again, and may already have had its effect" if wait["again"] else ""
    return f"{wait['step']} needs approval{again}"


def _result(text: str, facts: Json = None, *, is_error: bool) -> types.CallToolResult:
    result = types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=is_error)
    if facts is not None:
        result.structured_content = facts
    return result
