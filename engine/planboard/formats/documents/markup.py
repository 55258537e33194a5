"""HTML as Markdown."""

from typing import Any

import lxml  # type: ignore[import-untyped]
from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from .model import table

_WIDEST_SPAN = 100


class _Converter(MarkdownConverter):
    """Text stays as it was typed: escapes would hide `unit_price` from a search."""

    def __init__(self) -> None:
        super().__init__(heading_style="atx", bullets="-", escape_asterisks=False, escape_underscores=False)

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        words = " ".join(str(el.get("alt") or "").split())
        return f"[Picture: {words}]" if words else ""

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        address = str(el.get("href") or "")
        if not address.startswith(("http://", "https://", "mailto:")) or "_noformat" in parent_tags:
            return text if text.strip() not in ("↑", "¶", "#") else ""  # a link back, or to the heading itself
        return text.replace(words, f"[{words}]({address})", 1) if (words := text.strip()) not in ("", address) else text

    def convert_summary(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n\n{text.strip()}\n\n"

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Or 10³ would read as 103."""
        return f"^{text}" if text[:1].isdigit() or text[:1] in ("-", "−") else text

    def process_tag(self, node: Tag, parent_tags: set[str] | None = None) -> Any:
        if node.name != "table":
            return super().process_tag(node, parent_tags)  # type: ignore[misc]
        # markdownify's own tables shift the cells beside one that spans rows.
        rows = [
            row.find_all(("td", "th"), recursive=False)
            for row in node.find_all("tr")
            if row.find_parent("table") is node
        ]
        # As in a browser, text that is in no cell stands above the table, as its caption does.
        above = [each.strip() for each in node.strings if each.find_parent(("td", "th", "table")) is node]
        if max(map(len, rows), default=0) < 2 or node.get("role") == "presentation" or node.find("table"):
            blocks = [self._inside(cell) for row in rows for cell in row]  # it only lays the page out
        else:
            blocks = [table(self._grid(rows))]
        return "\n\n" + "\n\n".join(filter(None, [" ".join(filter(None, above)), *blocks])) + "\n\n"

    def _grid(self, rows: list[Any]) -> list[list[str]]:
        """A cell that spans rows stands in each of them."""
        grid: list[dict[int, str]] = [{} for _ in rows]
        for number, row in enumerate(rows):
            at = 0
            for cell in row:
                while at in grid[number]:
                    at += 1
                text, width = self._inside(cell), _span(cell, "colspan")
                for below in grid[number : number + _span(cell, "rowspan")]:
                    below.update(dict.fromkeys(range(at, at + width), "") | {at: text})
        return [[row.get(at, "") for at in range(max(row, default=-1) + 1)] for row in grid]

    def _inside(self, cell: Tag) -> str:
        cell.name = "div"
        return str(self.process_tag(cell, set())).strip()


def _span(cell: Tag, name: str) -> int:
    written = str(cell.get(name) or "").strip()
    return max(1, min(int(written), _WIDEST_SPAN)) if written.isdecimal() and len(written) < 9 else 1


def parsed(html: str) -> BeautifulSoup:
    return BeautifulSoup(html, lxml.__name__)  # imported, so that an export lists it among its requirements


def as_markdown(element: Tag) -> str:
    return str(_Converter().process_tag(element, set())).strip()
