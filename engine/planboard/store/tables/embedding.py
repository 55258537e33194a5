"""The [embedding] table."""

from pydantic import Field

from .common import CommonTables, ModelSettings


class EmbeddingSettings(ModelSettings):
    batch: int = Field(10, gt=0, le=2_048)
    """Passages in one request. DashScope takes no more than the default."""
    min_similarity: float = Field(0, ge=-1, le=1)
    """A passage that shares no word with the query is found only above this. Each model has its own scale."""


class EmbeddingTables(CommonTables):
    embedding: EmbeddingSettings | None = None
