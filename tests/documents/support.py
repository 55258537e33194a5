"""Documents for tests. Those in samples/ were written by LibreOffice 7.4 and Chromium, from texts made for them."""

import io
from pathlib import Path

import pypdfium2 as pdfium

SAMPLES = Path(__file__).parent / "samples"


def sample(name):
    return (SAMPLES / name).read_bytes()


def scanned(*pages):
    """The English handbook, with a picture in place of each of these pages."""
    document = pdfium.PdfDocument(sample("en-chromium.pdf"))
    for number in pages:
        document[number - 1].render(scale=0.5).to_pil().save(picture := io.BytesIO(), "PDF")
        document.del_page(number - 1)
        document.import_pages(pdfium.PdfDocument(picture.getvalue()), index=number - 1)
    return saved(document)


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()
