"""The table `[budget]`: what a run may use unless it is given a budget of its own."""

from pydantic import Field

from .common import TomlTable


class BudgetSettings(TomlTable):
    tokens: int | None = Field(None, ge=0, strict=True)
    cost: float | None = Field(None, ge=0, strict=True)
    """US dollars."""
