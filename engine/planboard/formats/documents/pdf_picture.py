"""A picture of a PDF's page, with a passage marked on it."""

import base64
import io
from contextlib import closing

from PIL import ImageDraw

from ...plan.errors import InputError
from .excerpts import span_of
from .pdf import open_pdf, read_page
from .pdf_layout import as_blocks, heading_levels

_LONGEST_SIDE = 1_700
_MARKER = (255, 213, 0, 90)


def page_picture(data: bytes, number: int, passage: str) -> dict[str, str]:
    """The page's text, and its picture as a data URL."""
    with closing(open_pdf(data)) as document:
        if not 1 <= number <= len(document):
            raise InputError(f"The file no longer has a page {number}.")
        fragments, fields, _ = read_page(document[number - 1])
        page = document[number - 1]
        bitmap = page.render(scale=_LONGEST_SIDE / max(page.get_size()))
        picture, place = bitmap.to_pil().convert("RGB"), bitmap.get_posconv(page).to_bitmap
        start, end = span_of(passage.replace("<br>", " "), "\n".join(each.text for each in fragments)) or (0, 0)
        pen, at = ImageDraw.Draw(picture, "RGBA"), 0
        for each in fragments:
            if at < end and start < at + len(each.text):
                corners = place(each.left, each.base + each.size * 0.9), place(each.right, each.base - each.size * 0.25)
                (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
                pen.rectangle((left, top, right, bottom), _MARKER)
            at += len(each.text) + 1
    picture.save(file := io.BytesIO(), "JPEG", quality=80)
    text = "\n\n".join([*as_blocks(fragments, heading_levels(fragments)), *fields])
    return {"text": text, "picture": f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"}
