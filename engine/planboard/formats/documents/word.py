"""A Word file as Markdown. Word lays out its pages as it opens a file, so the text has no page numbers."""

import io
import zipfile

import mammoth

from ...plan.errors import InputError
from .markup import as_markdown, parsed
from .model import NEEDS_OCR, Content

_STYLES = "p[style-name='Title'] => h1:fresh"
_LEFT_OUT = {
    b"<m:oMath": "Equations",
    b"<c:chart ": "Charts",
    b"<dgm:relIds": "SmartArt diagrams",
    b"<w:altChunk": "Embedded documents",
}


def word_content(data: bytes) -> Content:
    without_bytes = mammoth.images.img_element(lambda image: {})
    body = parsed(mammoth.convert_to_html(io.BytesIO(data), style_map=_STYLES, convert_image=without_bytes).value)
    if not body.get_text().strip() and body.find("img"):
        raise InputError(f"The file holds only pictures, such as scans: it has no text that can be read. {NEEDS_OCR}")
    for picture in body.find_all("img"):
        if not picture.get("alt"):
            picture.replace_with("[Picture]")
    archive = zipfile.ZipFile(io.BytesIO(data))
    source = b"".join(archive.read(name) for name in archive.namelist() if name.startswith("word/document"))
    gaps = [f"{what} in the file were not read." for mark, what in _LEFT_OUT.items() if mark in source]
    return Content.of(as_markdown(body), gaps)
