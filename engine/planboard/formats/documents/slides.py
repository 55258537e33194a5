"""A PowerPoint file as Markdown, with a page for each slide."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn
from pptx.shapes.group import GroupShape

from ...plan.values import in_text
from .model import Content, Page, paged, refuse_pages, table

_FURNITURE = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)
_LISTS = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)


def slides_content(data: bytes) -> Content:
    slides = Presentation(io.BytesIO(data)).slides
    refuse_pages(len(slides))
    return paged([_page(number, slide) for number, slide in enumerate(slides, 1)])


def _page(number: int, slide: Any) -> Page:
    title = slide.shapes.title
    blocks = [f"## {words}"] if title is not None and (words := " ".join(title.text_frame.text.split())) else []
    blocks += _blocks(shape for shape in slide.shapes if shape != title)
    # python-pptx has no shape for SmartArt, whose text is in a part of its own.
    diagrams = (each.target_part for each in slide.part.rels.values() if each.reltype.endswith("/diagramData"))
    blocks += [_paragraphs(parse_xml(part.blob), is_list=True) for part in diagrams]
    is_unread = not any(blocks) and slide.element.find(f".//{qn('a:blip')}") is not None
    notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
    if notes is not None and notes.text.strip():
        blocks.append("Notes: " + notes.text.strip().replace("\v", "\n"))
    return Page(number, "\n\n".join(filter(None, blocks)), is_unread)


def _blocks(shapes: Iterable[Any]) -> Iterator[str]:
    """From the top of the slide down."""
    for shape in sorted(shapes, key=lambda each: (each.top or 0, each.left or 0)):
        role = shape.placeholder_format.type if shape.is_placeholder else None
        if isinstance(shape, GroupShape):
            yield from _blocks(shape.shapes)
        elif getattr(shape, "has_table", False):
            yield _table(shape.table)
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart)
        elif role not in _FURNITURE:
            yield _paragraphs(shape.element, is_list=role in _LISTS)


def _paragraphs(element: Any, *, is_list: bool) -> str:
    lines = []
    for paragraph in element.iter(qn("a:p")):
        pieces = paragraph.iter(qn("a:t"), qn("a:br"))
        if text := "".join(" " if each.tag == qn("a:br") else each.text or "" for each in pieces).strip():
            level = paragraph.pPr.lvl if paragraph.pPr is not None else 0
            lines.append("  " * level + "- " * (is_list or level > 0) + text)
    return "\n".join(lines)


def _table(grid: Any) -> str:
    """A cell that spans rows stands in each of them."""
    rows = [[cell.text for cell in row.cells] for row in grid.rows]
    for number, row in enumerate(grid.rows):
        for at, cell in enumerate(row.cells):
            for below in rows[number + 1 : number + cell.span_height] if cell.is_merge_origin else ():
                below[at] = cell.text
    return table(rows)


def _chart(chart: Any) -> Iterator[str]:
    has_title = chart.has_title and chart.chart_title.has_text_frame
    yield f"Chart: {chart.chart_title.text_frame.text}" if has_title else "Chart:"
    try:
        for plot in chart.plots:
            series = ([each.name, *map(in_text, each.values)] for each in plot.series)
            yield table([["Series", *plot.categories], *series])
    except (ValueError, NotImplementedError):  # python-pptx lacks some kinds, such as a 3-D pie
        yield "[Its data was not read.]"
