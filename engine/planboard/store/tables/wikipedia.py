"""The [wikipedia] table."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from .common import CommonTables, TomlTable, Url


def _contact(text: str) -> str:
    if not (text.isprintable() and re.search(r"\S@\S|https?://\S|User:\S", text)):
        raise ValueError("it must be an email address, a web page that starts with https://, or User:Name on Wikipedia")
    return text.strip()


class WikipediaSettings(TomlTable):
    api_url: Url = "https://{language}.wikipedia.org/w/api.php"
    contact: Annotated[str, AfterValidator(_contact)] | None = None
    """How Wikimedia can reach whoever runs this workspace. It is sent in the User-Agent."""
    retries: int = Field(3, ge=0, le=10)


class WikipediaTables(CommonTables):
    wikipedia: WikipediaSettings = Field(default_factory=WikipediaSettings.model_construct)
