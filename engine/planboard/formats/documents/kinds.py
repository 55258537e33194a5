"""Which reader a file is for. Its content decides where it can, since names and servers are often wrong."""

import re
from pathlib import PurePosixPath
from typing import Literal, TypeAlias

from ...plan.errors import InputError
from ...plan.files import type_shown
from ..encoding import as_unicode
from ..sheets import unpacked_names
from .model import DAMAGED, ENCRYPTED, UNPACKED_BYTES, refuse_size

DocumentKind: TypeAlias = Literal["pdf", "office", "csv", "html", "mhtml", "text"]
OfficeKind: TypeAlias = Literal["word", "slides", "workbook"]

UNKNOWN = "This kind of file cannot be read. Save it as PDF, Word, PowerPoint, Excel, CSV, HTML, Markdown or text."

_PACKED = (".pdf", ".docx", ".docm", ".pptx", ".pptm", ".xlsx", ".xlsm")
_FOLDERS: dict[str, OfficeKind] = {"word": "word", "ppt": "slides", "xl": "workbook"}
_BY_TYPE: dict[str, DocumentKind] = {
    **dict.fromkeys(("text/html", "application/xhtml+xml"), "html"),
    **dict.fromkeys(("text/csv", "text/tab-separated-values"), "csv"),
}
_BY_SUFFIX: dict[str, DocumentKind] = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".mhtml", ".mht"), "mhtml"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".md", ".markdown", ".txt", ".rst"), "text"),
}
_STARTS_AS_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", re.IGNORECASE)
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def kind_of(name: str, data: bytes, media_type: str = "") -> DocumentKind:
    """`media_type` is what a server said. Raises InputError for a file that no reader takes."""
    refuse_size(len(data))
    suffix, shown = PurePosixPath(name).suffix.lower(), type_shown(data)
    said = media_type.partition(";")[0].strip().lower()
    if not data:
        raise InputError("The file is empty.")
    if shown == "application/pdf" or (suffix == ".pdf" and b"%PDF-" in data[:1024]):
        return "pdf"
    if shown or (suffix == ".svg" and "html" not in said) or said.startswith("image/"):
        raise InputError('The file is a picture, and has no text to read. A model can see it, as "images" of llm.')
    if data.startswith(b"PK\x03\x04"):
        return "office"
    if data.startswith(_OLD_OFFICE):  # Office also wraps a newer file that has a password in this
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise InputError(ENCRYPTED)
        raise InputError("The file is in an old Office format. Save it as .docx, .pptx or .xlsx.")
    if data.startswith(b"{\\rtf"):
        raise InputError("The file is rich text (RTF), which cannot be read. Save it as .docx or PDF.")
    if suffix in _PACKED or said == "application/pdf":
        is_page = _STARTS_AS_HTML.match(data)
        raise InputError(
            "The file holds a web page in place of the document. Download it again." if is_page else DAMAGED
        )
    return _BY_TYPE.get(said) or _BY_SUFFIX.get(suffix) or ("html" if _STARTS_AS_HTML.match(data) else "text")


def office_kind(data: bytes) -> OfficeKind:
    names = unpacked_names(data, UNPACKED_BYTES)
    kinds = (_FOLDERS.get(name.partition("/")[0]) for name in names if "[Content_Types].xml" in names)
    if kind := next(filter(None, kinds), None):
        return kind
    if "content.xml" in names:
        raise InputError("The file is in an OpenDocument format. Save it as .docx, .pptx, .xlsx or PDF.")
    raise InputError(UNKNOWN)


def plain_text(data: bytes, encoding: str | None) -> str:
    """With line feeds. Raises InputError."""
    try:
        text = as_unicode(data, encoding)
    except InputError:
        if b"\0" not in data:
            raise
        raise InputError(UNKNOWN) from None
    if (at := text.find("\0")) >= 0:
        raise InputError(f"Line {len(text[: at + 1].splitlines()):,} holds a NUL byte, which is no text. {UNKNOWN}")
    return text.replace("\r\n", "\n").replace("\r", "\n")
