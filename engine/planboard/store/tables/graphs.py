"""The [graphs] table: a user's own LangGraph graphs, each by the name that it has as a tool."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from .common import CommonTables


def _name(text: str) -> str:
    if not re.fullmatch(r"[^\W\d][\w-]*", text):
        raise ValueError("its name must start with a letter, and go on with letters, digits, _ or -")
    return text


def _entry(text: str) -> str:
    if not text.strip() or "\0" in text:
        raise ValueError('it must be a path, such as "../support/graph.py:app"')
    return text.strip()


class GraphTables(CommonTables):
    graphs: dict[Annotated[str, AfterValidator(_name)], Annotated[str, AfterValidator(_entry)]] = Field({})
