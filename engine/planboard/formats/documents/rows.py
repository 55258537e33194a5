"""The rows of the tables in a document's Markdown."""

import re
from collections.abc import Iterator

_TABLE = re.compile(r"^(\|.*\|) *\r?\n\|(?=[ :|]*-)[ :|-]*\| *\r?$((?:\n\|.*)*)", re.MULTILINE)
_BAR = re.compile(r"(?<!\\)\|")


def tables_in(markdown: str) -> list[list[dict[str, str]]]:
    """Each row has its cells as text, by the table's header."""
    tables = []
    for header, body in _TABLE.findall(markdown):
        names = list(_names(_cells(header)))
        rows = (_cells(line) for line in body.split("\n")[1:])
        tables.append([dict(zip(names, row + [""] * len(names), strict=False)) for row in rows])
    return tables


def _cells(line: str) -> list[str]:
    cells = _BAR.split(line.rstrip())[1:]
    return [each.strip().replace("\\|", "|").replace("<br>", "\n") for each in (cells if cells[-1] else cells[:-1])]


def _names(header: list[str]) -> Iterator[str]:
    """A column whose name is blank or taken is told apart by its number."""
    seen = {""}
    for number, name in enumerate(header, 1):
        yield f"{name or 'column'} ({number})" if name in seen else name
        seen.add(name)
