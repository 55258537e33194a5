"""A workspace's settings: all of `planboard.toml`, with the variables of `.env` and of the environment."""

from functools import partial
from pathlib import Path
from typing import TypeAlias

from pydantic import Field

from .tables import common
from .tables.budget import BudgetSettings
from .tables.common import parse_variables, read_text
from .tables.embedding import EmbeddingTables
from .tables.graphs import GraphTables
from .tables.http import HttpTables
from .tables.mcp import McpTables
from .tables.search import SearchTables
from .tables.sign_in import SignInSettings
from .tables.wikipedia import WikipediaTables


class Tables(GraphTables, McpTables, HttpTables, WikipediaTables, SearchTables, EmbeddingTables):
    sign_in: SignInSettings | None = None
    budget: BudgetSettings = Field(default_factory=BudgetSettings.model_construct)


Settings: TypeAlias = common.Settings[Tables]
parse_tables = partial(common.parse_as, Tables)
checked_tables = partial(common.checked_as, Tables)


def load_settings(root: Path) -> Settings:
    return Settings(root, parse_tables(read_text(root / "planboard.toml")), parse_variables(read_text(root / ".env")))
