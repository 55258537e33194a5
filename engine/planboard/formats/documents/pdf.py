"""A PDF's text by pages. A PDF only places characters, so `pdf_layout` finds the headings and tables."""

import ctypes
import math
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ...plan.errors import InputError
from .model import DAMAGED, ENCRYPTED, Content, Page, paged, refuse_pages
from .pdf_layout import TextSpan, as_blocks, heading_levels

_COLUMN_GAP = 0.9
"""In font sizes. Words are closer than this, even in most justified text. Sentences may be twice as far apart."""
_FEW_CHARACTERS = 100
"""A page with a large picture and less text than this is taken to say more than can be read."""
_UNREADABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]")
_COMPATIBLE = re.compile(r"[\u2e80-\u2fdf\ufb00-\ufb06]")
_RADICALS = str.maketrans(
    "⺠⻁⻄⻅⻆⻉⻋⻑⻒⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻫⻬⻭⻮⻯⻰⻲⻳",
    "民虎西见角贝车長镸长门青韦页风飞食马骨鬼鱼鸟卤麦黄斉齐歯齿竜龙亀龟",
)
"""Browsers write a radical for a character that shares its glyph. Unicode normalises all but these."""


def open_pdf(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise InputError(ENCRYPTED if is_locked else DAMAGED) from error


def pdf_content(data: bytes) -> Content:
    with closing(open_pdf(data)) as document:
        refuse_pages(len(document))
        read = [read_page(document[at]) for at in range(len(document))]
    levels = heading_levels([piece for pieces, _, _ in read for piece in pieces])
    content = paged(
        [
            Page(number, "\n\n".join([*as_blocks(pieces, levels), *fields]), is_unread)
            for number, (pieces, fields, is_unread) in enumerate(read, 1)
        ]
    )
    if b"%%EOF" not in data.rstrip(b"\0 \r\n")[-4_096:]:  # PDFium shows what it can of such a file
        content.gaps.append("The file's end is missing, so some of its text may be missing too.")
    return content


def read_page(page: pdfium.PdfPage) -> tuple[list[TextSpan], list[str], bool]:
    """Its text, what is filled into its form, and whether it shows more than can be read."""
    with closing(page), closing(page.get_textpage()) as characters:
        shapes = list(page.get_objects([raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE]))
        boxes = [(each.type == raw.FPDF_PAGEOBJ_IMAGE, _bounds(each)) for each in shapes]
        rules = sorted(box for is_image, box in boxes if not is_image and box[2] - box[0] < 3 < box[3] - box[1])
        pieces, fields = list(_pieces(characters, rules)), list(_fields(page))
        covered = sum((right - left) * (top - bottom) for is_image, (left, bottom, right, top) in boxes if is_image)
        covered /= math.prod(page.get_size()) or 1
    text = "".join(piece.text for piece in pieces)
    if len(_UNREADABLE.findall(text)) > len(text) / 3:  # its fonts do not say which characters they draw
        return [], fields, True
    for piece in pieces:
        piece.text = _tidied(piece.text)
    is_drawn = len(shapes) > 100  # letters may have been turned into outlines
    is_unread = covered > 0.4 and len(text) < _FEW_CHARACTERS if len(text) > 4 else covered > 0.05 or is_drawn
    return [piece for piece in pieces if piece.text], fields, is_unread


def _bounds(shape: pdfium.PdfObject) -> tuple[float, float, float, float]:
    box, outer = shape.get_bounds(), shape.container
    while outer is not None:
        box, outer = outer.get_matrix().on_rect(*box), outer.container
    return box  # type: ignore[no-any-return]


def _pieces(characters: pdfium.PdfTextPage, rules: list[tuple[float, float, float, float]]) -> Iterator[TextSpan]:
    """Runs of characters on one line, which a wide gap or a table's rule ends, in the order in which they are drawn."""
    handle, box, matrix = characters.raw, raw.FS_RECTF(), raw.FS_MATRIX()
    x, y = ctypes.c_double(), ctypes.c_double()
    piece: TextSpan | None = None
    is_spaced, is_upright, space = False, True, " "
    for at in range(characters.count_chars()):
        letter = chr(min(raw.FPDFText_GetUnicode(handle, at), 0x10FFFF))
        if letter.isspace():
            is_spaced, space = True, "\n" if letter == "\n" and not is_upright else " "
            continue
        raw.FPDFText_GetLooseCharBox(handle, at, box)
        raw.FPDFText_GetCharOrigin(handle, at, x, y)
        if letter in "\x02\ufffe" and raw.FPDFText_IsHyphen(handle, at):
            letter = "-"
        if piece and (not is_upright or _goes_on(piece, box.left, y.value, rules)):
            is_raised = is_upright and letter.isdigit() and y.value - piece.base > piece.size / 4
            is_spaced &= not (is_raised and box.left - piece.right < piece.size / 10)  # PDFium saw a new line
            opens_power = is_raised and not is_spaced and re.fullmatch(r"[^^]*\d", piece.text[-3:])
            piece.text += space * is_spaced + "^" * bool(opens_power) + letter
            piece.left, piece.right = min(piece.left, box.left), max(piece.right, box.right)
        else:
            if piece:
                yield piece
            piece = TextSpan(letter, box.left, box.right, y.value)
        if len(piece.text) < 2 or is_spaced:
            raw.FPDFText_GetMatrix(handle, at, matrix)
            size = round(abs(raw.FPDFText_GetFontSize(handle, at)) * math.hypot(matrix.c, matrix.d), 1) or 1.0
            piece.size = piece.size if len(piece.text) > 4 else max(piece.size, size)
            piece.is_bold &= _is_bold(handle, at)
            is_upright = abs(matrix.b) <= abs(matrix.a)
        is_spaced = False
    if piece:
        yield piece


def _goes_on(piece: TextSpan, left: float, base: float, rules: list[tuple[float, float, float, float]]) -> bool:
    gap = left - piece.right
    ends_sentence = piece.text[-1] in ".?!" and piece.text[-2:-1].isalpha()
    if abs(base - piece.base) > piece.size * 0.6 or gap > piece.size * _COLUMN_GAP * (1 + ends_sentence):
        return False
    if gap < piece.size / 10:
        return True
    between = rules[bisect_left(rules, (piece.right - 1,)) : bisect_left(rules, (left,))]
    return not any(bottom <= base <= top for _, bottom, _, top in between)


def _is_bold(handle: object, at: int) -> bool:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(handle, at, name, len(name), None)
    return b"bold" in name.value.lower()


def _fields(page: pdfium.PdfPage) -> Iterator[str]:
    """What was typed or chosen in a form is no part of the page's own text."""
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, at)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_WIDGET and (value := _entry(annotation, b"V")) not in ("", "Off"):
            yield f"{_entry(annotation, b'TU') or _entry(annotation, b'T') or 'Field'}: {value}"
        elif kind == raw.FPDF_ANNOT_FREETEXT and (value := _entry(annotation, b"Contents")):
            yield value
        raw.FPDFPage_CloseAnnot(annotation)


def _entry(annotation: object, key: bytes) -> str:
    size = raw.FPDFAnnot_GetStringValue(annotation, key, None, 0)
    buffer = ctypes.create_string_buffer(size)
    raw.FPDFAnnot_GetStringValue(annotation, key, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw.decode("utf-16-le", "replace").strip("\0").strip()


def _tidied(text: str) -> str:
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # PDFium gives such a character in halves
    text = _COMPATIBLE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text).translate(_RADICALS)
    return _UNREADABLE.sub("\ufffd", re.sub(r"^[\ue000-\uf8ff]", "•", text))  # Word's bullets are in a symbol font
