"""The way to a workspace's documents. Their index and parsers load on first use, so that start-up does not wait."""

from functools import cached_property
from typing import TYPE_CHECKING

from ...store.tables.common import Settings
from ...store.tables.embedding import EmbeddingTables
from .service import Service

if TYPE_CHECKING:
    from ..documents.library import Library


class DocumentService(Service):
    settings: Settings[EmbeddingTables]

    @cached_property
    def library(self) -> "Library":
        from ..documents.library import Library

        return Library(self.settings)
