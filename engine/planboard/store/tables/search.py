"""The [search] table."""

from pydantic import Field

from .common import CommonTables, TomlTable, Url, VariableName


class SearchSettings(TomlTable):
    base_url: Url = "https://api.tavily.com"
    api_key_env: VariableName = "TAVILY_API_KEY"
    timeout: float = Field(30, gt=0)
    retries: int = Field(3, ge=0, le=10)
    concurrency: int = Field(4, gt=0)


class SearchTables(CommonTables):
    search: SearchSettings = Field(default_factory=SearchSettings.model_construct)
