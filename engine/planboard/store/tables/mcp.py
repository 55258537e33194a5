"""The [mcp] tables, one for each server."""

from typing import Self

from pydantic import Field, model_validator

from .common import CommonTables, TomlTable, Url, VariableName


class McpSettings(TomlTable):
    command: list[str] = Field([])
    url: Url | None = None
    env: list[VariableName] = Field([])
    """The variables that the command is given."""
    api_key_env: VariableName | None = None
    """A bearer token for `url`."""
    timeout: float = Field(120, gt=0)

    @model_validator(mode="after")
    def _one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("it needs either a command or a url")
        return self


class McpTables(CommonTables):
    mcp: dict[str, McpSettings] = Field({})
