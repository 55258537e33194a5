"""A workspace's tools with every service behind them, as the engine, the planner and the pages use them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, cast

from ..plan.conditions import tests_of
from ..plan.errors import StepError
from ..plan.files import File
from ..plan.groups import every_step
from ..plan.model import Plan
from ..plan.offered import listed, offers_tools
from ..plan.signature import Catalog
from ..plan.values import Json, as_text
from ..store.settings import Tables
from ..store.workspace import Workspace
from .built_ins import STAND_INS, BuiltInCatalog, BuiltIns
from .catalog import LiveCatalog
from .context import CallContext
from .custom.mcp_servers import McpServers
from .function import Tool
from .graphs.catalog import GraphCatalog
from .graphs.hosted import HostedGraphs
from .host.files import HostedFiles
from .services.documents import DocumentService
from .services.models import Message, Models
from .services.prompts import judge
from .services.sandbox import passes
from .services.secrets import Secrets
from .services.tavily import Tavily
from .services.tracing import tracing_variables
from .toolkit import BuiltIn, Toolkit

if TYPE_CHECKING:
    from .documents.library import Library

_TESTS: dict[str, BuiltIn] = {"python": passes, "judge": judge}


class Toolbox(Toolkit[Tables]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, Tables, tests=_TESTS, files=HostedFiles, servers=McpServers)
        self.graphs = HostedGraphs(workspace)
        self._on_demand = BuiltIns(self._built_in)
        self._built_in_catalog = BuiltInCatalog(self._on_demand, STAND_INS.values, list, None, Secrets(()))
        self._last_catalog: GraphCatalog | None = None
        self._listed: Catalog | None = None

    def catalog(self) -> Catalog:
        if (catalog := self._catalog()) is not self._listed:  # calls keep the tools that they have found until then
            self._listed, self._found = catalog, {}
        return catalog

    def close(self) -> None:
        super().close()
        self.graphs.close()

    def server_fault(self, name: str) -> str | None:
        """Why that MCP server could not be reached when it was last needed."""
        return cast(str | None, self.redact(self._served()[1].get(name)))

    def reconnect(self) -> None:
        """Start each MCP server afresh, and list its tools again."""
        self._served(anew=True)

    def library(self) -> "Library":
        """Raises StepError if the settings cannot be read."""
        return self._setup().service(DocumentService).library

    def model_names(self) -> list[str]:
        """The models that have their keys, the default first."""
        setup, usable = self._setup(), []
        for name in setup.settings.models:
            with suppress(StepError):
                setup.service(Models).choose(name)
                usable.append(name)
        return usable

    async def chat(
        self,
        messages: Sequence[Message],
        context: CallContext,
        *,
        model: str | None = None,
        stop: Sequence[str] | None = None,
        max_tokens: int | None = None,
    ) -> str:
        with self._one_sentence("The model"):
            models = self._setup().service(Models)
            return await models.chat(messages, context, model=model, stop=stop, max_tokens=max_tokens)

    def missing_setup(self, plan: Plan) -> list[str]:
        """A sentence for each key or model that the plan needs and the workspace lacks."""
        setup, missing = self._setup(), []
        for reaches, model in dict.fromkeys(_needs(plan, self.catalog())):
            try:
                if reaches == "model":
                    setup.service(Models).choose(model)
                elif reaches == "documents" and (embedder := setup.service(DocumentService).library.embedder):
                    embedder.own_key()
                elif reaches == "search":
                    setup.service(Tavily).own_key()
            except StepError as error:
                missing.append(str(error))
        return list(dict.fromkeys(missing))

    def _catalog(self) -> LiveCatalog:
        load_graph = partial(self.graphs.load, self.settings)
        catalog = GraphCatalog(load_graph, self._on_demand, self._tools, self.faults, self._servers, self.secrets)
        catalog.embeds = self.settings.tables.embedding is not None
        # The same object for as long as it would answer the same, so that a plan need not be checked again.
        if (last := self._last_catalog) and last.is_same(catalog):
            return last
        self._last_catalog = catalog
        return catalog

    async def _find(self, name: str, context: CallContext) -> Tool:
        return self._built_in_catalog.tool(name) if context.is_instant else await super()._find(name, context)

    async def _read_file(self, context: CallContext, file: File) -> Json:
        return await self._run(self._on_demand.load("read"), {"source": file}, context)

    def _tools(self) -> list[Tool]:
        return [*STAND_INS.values(), *super()._tools(), *self.graphs.tools(self.settings)]

    def _shared_variables(self) -> dict[str, str]:
        return super()._shared_variables() | tracing_variables(self.settings)


def _needs(plan: Plan, catalog: Catalog) -> Iterator[tuple[str | None, str | None]]:
    """What each tool and condition reaches, with the model that it names."""
    for _, step in every_step(plan):
        if spec := catalog.find(step.tool):
            model = as_text(spec.name_arguments(step.args).get("model") or "")
            reaches = "documents" if spec.is_built_in("retrieve") else spec.reaches
            yield reaches, model if model and "#" not in model else None
            offered = listed(spec.name_arguments(step.args).get("tools")) if offers_tools(spec) else ()
            # An offered tool asks whichever model its call names.
            yield from ((each.reaches, None) for each in map(catalog.find, offered) if each and each.reaches != "model")
        for _, key, operand in tests_of(step, catalog.__contains__):
            if key == "judge":
                yield "model", None
            elif key == "tool" and (checker := catalog.find(as_text(operand))):
                yield checker.reaches, None
