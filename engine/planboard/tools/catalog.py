"""The catalog of a workspace whose tools come from files and servers, either of which may be broken."""

from collections.abc import Callable
from typing import Any, Protocol

from ..plan.secrets import HeldSecret
from ..plan.signature import Catalog, ToolSpec
from ..plan.values import Json
from ..store.tables.common import Settings
from .function import Loaded, Tool
from .services.secrets import Secrets


class ToolFiles(Protocol):
    def load(self, variables: dict[str, str]) -> Loaded:
        """The tools as their files now are. They find `variables` in their environment."""

    def close(self) -> None: ...


class ToolServers(Protocol):
    def load(self, settings: Settings[Any], *, anew: bool = False) -> tuple[list[Tool], dict[str, str]]: ...
    def start_server_of(self, tool: str) -> bool: ...
    def close(self) -> None: ...


class LiveCatalog(Catalog):
    def __init__(
        self,
        load: Callable[[], list[Tool]],
        faults: Callable[[], list[str]],
        servers: ToolServers | None,
        secrets: Secrets,
    ) -> None:
        self._load, self._faults, self._servers = load, faults, servers
        self._secrets = secrets
        self._asked: set[str] = set()
        self._list()

    def find(self, name: str) -> ToolSpec | None:
        """A server is asked for its tools before one of them is found, as the list on disk may be out of date."""
        if self._servers and "." in name and name not in self._asked and self._servers.start_server_of(name.strip()):
            self._list()
            self._asked.add(name)
        return super().find(name)

    def faults(self) -> list[str]:
        return self._faults()

    def secrets_in(self, value: Json) -> list[HeldSecret]:
        return self._secrets.find(value)

    def tool(self, name: str) -> Tool:
        spec = self.require(name)
        return self._listed[spec.name.casefold()]

    def _list(self) -> None:
        tools = self._load()
        self._listed = {tool.spec.name.casefold(): tool for tool in tools}
        super().__init__(tool.spec for tool in tools)  # all, since a replaced built-in leaves its aliases
