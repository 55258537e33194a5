"""A Word file as Markdown. What mammoth would drop is first written into the file's text."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

import mammoth
from lxml import etree  # type: ignore[import-untyped]

from ...plan.errors import InputError
from .markup import as_markdown, parsed
from .model import NEEDS_OCR, Content, Page, refuse_pages
from .word_numbers import ClauseNumbers, W, value_of

_STYLES = "p[style-name='Title'] => h1:fresh"
_EQUATION = "{http://schemas.openxmlformats.org/officeDocument/2006/math}oMath"
_LEFT_OUT = {
    _EQUATION: "Equations",
    "{http://schemas.openxmlformats.org/drawingml/2006/chart}chart": "Charts",
    "{http://schemas.openxmlformats.org/drawingml/2006/diagram}relIds": "SmartArt diagrams",
    f"{W}altChunk": "Embedded documents",
}
_NEW_PAGE = "\ufdd0"
"""No text holds this character."""


def word_content(data: bytes) -> Content:
    archive = zipfile.ZipFile(io.BytesIO(data))
    main = next(name for name in archive.namelist() if re.fullmatch(r"word/document\w*\.xml", name))
    document = _part(archive, main)
    gaps = [
        f"{what} in the file were not read."
        for tag, what in _LEFT_OUT.items()
        if document.find(f".//{tag}") is not None
    ]
    page_starts = list(_page_starts(document))
    # Word lays the pages out as it opens a file. The breaks that were saved count only if they add up.
    counted = _part(archive, "docProps/app.xml").findtext("{*}Pages")
    if has_pages := bool(page_starts) and counted == str(len(page_starts) + 1):
        refuse_pages(len(page_starts) + 1)
        for start in page_starts:
            start.text = _NEW_PAGE + start.text
    _write_numbers(document, ClauseNumbers(_part(archive, "word/numbering.xml"), _part(archive, "word/styles.xml")))
    _write_maths(document)
    html = mammoth.convert_to_html(
        _with_part(archive, main, document), style_map=_STYLES, convert_image=mammoth.images.img_element(lambda _: {})
    )
    body = parsed(html.value)
    if not body.get_text().strip() and body.find("img"):
        raise InputError(f"The file holds only pictures, such as scans: it has no text that can be read. {NEEDS_OCR}")
    for picture in body.find_all("img"):
        if not picture.get("alt"):
            picture.replace_with("[Picture]")
    text = "\n\n".join([as_markdown(body), *dict.fromkeys(_margins(archive))])
    if not has_pages:
        return Content.of(text, gaps)
    # A heading, a list's item and a table's row go to the new page with their marks.
    text = re.sub(
        rf"(?m)^(\|[^\n{_NEW_PAGE}]*|[^\w\n{_NEW_PAGE}]*|\S{{1,12}} |#+ \S{{1,12}} )({_NEW_PAGE})", r"\2\1", text
    )
    return Content([Page(number, each.strip()) for number, each in enumerate(text.split(_NEW_PAGE), 1)], gaps)


def _part(archive: zipfile.ZipFile, name: str) -> Any:
    source = archive.read(name) if name in archive.namelist() else b"<none/>"
    return etree.fromstring(source, etree.XMLParser(resolve_entities=False, huge_tree=True))


def _with_part(archive: zipfile.ZipFile, name: str, part: Any) -> io.BytesIO:
    """Pictures are left empty, since none is read."""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        for each in dict.fromkeys(archive.namelist()):
            copy.writestr(
                each, etree.tostring(part) if each == name else b"" if "/media/" in each else archive.read(each)
            )
    return file


def _page_starts(document: Any) -> Iterator[Any]:
    """The first text of each page after the first. Word marks a break once in each cell of a row."""
    is_due, last_row = False, None
    for each in document.iter(f"{W}t", f"{W}br", f"{W}lastRenderedPageBreak"):
        if each.tag != f"{W}t":
            row = next(each.iterancestors(f"{W}tr"), None)
            if (each.tag != f"{W}br" or each.get(f"{W}type") == "page") and (row is None or row is not last_row):
                is_due, last_row = True, row
        elif is_due and (each.text or "").strip():
            is_due = False
            yield each


def _write_numbers(document: Any, numbers: ClauseNumbers) -> None:
    """mammoth would count each stretch of a list from 1, and leave a heading's number out."""
    for paragraph in list(document.iter(f"{W}p")):
        if label := numbers.next_label(paragraph):
            properties = paragraph.find(f"{W}pPr")
            paragraph.insert(paragraph.index(properties) + 1, _run(f"{label} "))
            etree.strip_elements(properties, f"{W}numPr")
            in_no_list = etree.SubElement(properties, f"{W}numPr")
            for name in ("ilvl", "numId"):
                etree.SubElement(in_no_list, W + name, {f"{W}val": "0"})


def _write_maths(document: Any) -> None:
    for equation in list(document.iter(f"{_EQUATION}Para", _EQUATION)):
        equation.getparent().replace(equation, _run("[Equation]"))
    for run in document.iter(f"{W}r"):  # LibreOffice may write a power as digits that are raised
        raised = value_of(run, "rPr", "position") or ""
        if raised.isdecimal() and int(raised) >= 6 and re.fullmatch(r"\d\d?", run.findtext(f"{W}t") or ""):
            etree.SubElement(run.find(f"{W}rPr"), f"{W}vertAlign", {f"{W}val": "superscript"})


def _run(text: str) -> Any:
    etree.SubElement(run := etree.Element(f"{W}r"), f"{W}t").text = text
    return run


def _margins(archive: zipfile.ZipFile) -> Iterator[str]:
    """What stands above and below each page, if it is more than the page's number."""
    for name in sorted(archive.namelist(), reverse=True):
        if place := re.fullmatch(r"word/(header|footer)\d*\.xml", name):
            lines = (each.iter(f"{W}t", f"{W}tab") for each in _part(archive, name).iter(f"{W}p"))
            text = " ".join(" ".join("".join(each.text or " " for each in line) for line in lines).split())
            if re.sub(r"(?i)page|of|[第页共\d\W]", "", text):
                yield f"Page {place[1]}: {text}"
