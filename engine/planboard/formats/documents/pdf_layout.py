"""Headings, paragraphs and tables from where a page's text stands. A wrong guess changes the marks, and loses no text.

Programs draw a table cell by cell and a page column by column, so the order of drawing is the order of reading.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeAlias

from .model import table

_BULLET = re.compile(r"[•◦▪■●○‣·]\s*")
_MARKER = re.compile(r"[•◦▪■●○‣·o–-]|\(?(?:\d{1,2}|[a-z]|[ivx]+)[.)]")
_UNSPACED = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_LONGEST_HEADING = 120
_TALLEST_CELL = 14


@dataclass
class TextSpan:
    """Text on one line. Distances are in points, and `base` grows upwards."""

    text: str
    left: float
    right: float
    base: float
    size: float = 0.0
    is_bold: bool = True


Cell: TypeAlias = list[TextSpan]
"""Lines below each other: a table's cell, or a paragraph."""
Line: TypeAlias = list[Cell]
"""Cells beside each other. Ordinary text has one."""
Style: TypeAlias = tuple[int, bool]


def _style(piece: TextSpan) -> Style:
    return round(piece.size), piece.is_bold


def heading_levels(pieces: list[TextSpan]) -> dict[Style, int]:
    """By size and boldness. A heading is larger than most of the document's text, or as large and bold."""
    amounts = Counter[Style]()
    for piece in pieces:
        amounts[_style(piece)] += len(piece.text)
    body = max(amounts, key=lambda style: (amounts[style], -style[0]), default=(0, False))
    above = [(size, bold) for size, bold in amounts if size > body[0] * 1.12 or (size >= body[0] and bold > body[1])]
    return {style: min(level, 6) for level, style in enumerate(sorted(above, reverse=True), 1)}


def as_blocks(pieces: list[TextSpan], levels: dict[Style, int]) -> Iterator[str]:
    pieces = list(_with_markers(pieces))
    tables = (group for group in _groups(_lines(pieces)) if len(group) > 1)
    in_cells = {id(piece) for rows in tables for row in rows for cell in row for piece in cell}
    for group in _groups(_lines(_rejoined(pieces, in_cells))):
        yield from [table(_grid(group))] if len(group) > 1 else (_paragraph(cell, levels) for cell in group[0])


def _groups(lines: list[Line]) -> list[list[Line]]:
    """The rows of a table are one group, and each other line is its own."""
    groups = [[line] for line in lines[:1]]
    for above, line in pairwise(lines):
        if _is_row(above) and _is_row(line) and _is_next_row(groups[-1][0], above, line):
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def _is_next_row(header: Line, above: Line, row: Line) -> bool:
    """Rows share a gutter. The wide spaces of justified text seldom stand below each other."""
    size = row[0][0].size
    drop = min(cell[-1].base for cell in above) - max(cell[0].base for cell in row)
    shared = (
        min(_left(right), _left(other_right)) - max(_right(left), _right(other_left))
        for left, right in [*pairwise(header), *pairwise(above)]
        for other_left, other_right in pairwise(row)
    )
    return 0 < drop < 5 * size and any(width > 0 for width in shared)


def _rejoined(pieces: list[TextSpan], in_cells: set[int]) -> list[TextSpan]:
    """Outside a table, a wide gap in a line is only a space."""
    joined = pieces[:1]
    for before, piece in pairwise(pieces):
        is_beside = abs(before.base - piece.base) < piece.size / 2 and piece.left >= before.right
        if is_beside and in_cells.isdisjoint((id(before), id(piece))):
            start = joined.pop()
            piece = replace(
                piece, text=f"{start.text} {piece.text}", left=start.left, is_bold=start.is_bold and piece.is_bold
            )
        joined.append(piece)
    return joined


def _with_markers(pieces: list[TextSpan]) -> Iterator[TextSpan]:
    """A list's bullet or number belongs to the text beside it, and is no column."""
    for before, piece in pairwise(pieces):
        is_beside = abs(before.base - piece.base) < piece.size / 2 and 0 < piece.left - before.left < 4 * piece.size
        if is_beside and _MARKER.fullmatch(before.text):
            piece.text, piece.left, before.text = f"{before.text} {piece.text}", before.left, ""
    return (piece for piece in pieces if piece.text)


def _lines(pieces: list[TextSpan]) -> list[Line]:
    lines: list[Line] = []
    for piece in pieces:
        if not lines:
            lines.append([[piece]])
            continue
        line, last = lines[-1], lines[-1][-1][-1]
        if piece.left >= last.right and piece.base > min(cell[-1].base for cell in line) - piece.size * 0.6:
            if len(line) == 1 and (above := _above_row(line[0], piece)):
                lines.insert(-1, [line[0][:above]])
                del line[0][:above]
            line.append([piece])
        elif _is_next_line(last, piece) and (len(line) == 1 or piece.left >= _right(line[-2])):
            line[-1].append(piece)
        else:
            lines.append([[piece]])
    return lines


def _is_next_line(last: TextSpan, piece: TextSpan) -> bool:
    leading = 2.2 if last.right - last.left > 28 * last.size else 1.6  # a long line is likely to go on
    is_below = 0 < last.base - piece.base < leading * piece.size and piece.left < last.right and last.left < piece.right
    return is_below and _style(last) == _style(piece)


def _above_row(cell: Cell, beside: TextSpan) -> int:
    """How many lines of what seemed a row's first cell are text above the row. A cell may be centred on its row."""
    lower = sum(each.base < beside.base - beside.size * 0.3 for each in cell)
    higher = sum(each.base > beside.base + beside.size * 0.3 for each in cell)
    if any(each.right > beside.left for each in cell[:higher]):
        return min(higher, len(cell) - 1)
    return 0 if higher <= lower else min(higher, len(cell) - 1)


def _is_row(line: Line) -> bool:
    return len(line) > 1 and all(len(cell) <= _TALLEST_CELL for cell in line)


def _left(cell: Cell) -> float:
    return min(piece.left for piece in cell)


def _right(cell: Cell) -> float:
    return max(piece.right for piece in cell)


def _grid(rows: list[Line]) -> list[list[str]]:
    """The fullest rows show where the columns are. In the others, a cell takes the column that it overlaps most."""
    columns: list[tuple[float, float]] = []
    most = max(map(len, rows))
    for cells in zip(*(row for row in rows if len(row) == most), strict=True):
        columns.append((min(map(_left, cells)), max(map(_right, cells))))
    grid = []
    for row in rows:
        texts, at = [""] * most, -1
        for done, cell in enumerate(row):
            free = range(at + 1, most - (len(row) - done - 1))
            at = max(free, key=lambda each: min(columns[each][1], _right(cell)) - max(columns[each][0], _left(cell)))
            texts[at] = _joined(cell, " ")
        grid.append(texts)
    return grid


def _joined(pieces: Cell, separator: str) -> str:
    """A line that ran to the margin was only wrapped, and Chinese wraps inside words."""
    margin, texts = _right(pieces), [pieces[0].text]
    for before, piece in pairwise(pieces):
        is_wrapped = before.right > margin - 2 * before.size and not _BULLET.match(piece.text)
        is_unspaced = _UNSPACED.match(before.text[-1]) and _UNSPACED.match(piece.text)
        is_hyphenated = re.fullmatch(r"\w-", before.text[-2:]) and piece.base < before.base
        is_glued = is_hyphenated or (is_unspaced and is_wrapped and len(before.text) > 20 * (separator == "\n"))
        texts += ["" if is_glued else separator, piece.text]
    return "".join(texts)


def _paragraph(pieces: Cell, levels: dict[Style, int]) -> str:
    words, level = _joined(pieces, " "), levels.get(_style(pieces[-1]))
    is_title = len(words) <= _LONGEST_HEADING and len(pieces) <= 3 and not words.endswith((".", "。", ",", "，", ";"))
    if level and is_title and any(map(str.isalpha, words)) and not _BULLET.match(words):
        return f"{'#' * level} {words}"
    return re.sub(f"(?m)^{_BULLET.pattern}", "- ", _joined(pieces, "\n"))
