from typing import Annotated

from pydantic import Field

from ..services.library import PASSAGE_LENGTH, Library
from ..services.passages import with_sources
from ..services.queries import as_query


def retrieve(query: str, limit: Annotated[int, Field(ge=1, le=50)] = 4, *, library: Library) -> str:
    """Find passages in the text and Markdown files of the workspace's docs folder.

    Args:
        query: Words that the passages should hold.
        limit: How many passages to give.
    """
    return with_sources(library.find(as_query(query, 10_000), limit), PASSAGE_LENGTH)
