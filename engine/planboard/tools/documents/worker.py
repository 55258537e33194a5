"""What a parser's process runs. A request is a line of JSON and then the file's bytes; a reply is a line of JSON."""

import json
import os
import signal
import sys
from contextlib import suppress
from dataclasses import asdict

from ...formats.documents.kinds import DocumentKind, office_kind, plain_text
from ...formats.documents.model import DAMAGED, Content
from ...plan.errors import InputError
from ...plan.values import Json

MEMORY_BYTES = 2_000_000_000
TEXT_LENGTH = 50_000_000


def serve() -> None:
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)  # what a library prints is no reply
    sys.setrecursionlimit(20_000)  # an old page may nest a tag that it never closes in each line
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # a lower limit is in force
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    for line in requests:
        request = json.loads(line)
        if sys.platform != "win32":
            signal.alarm(int(request["seconds"]) + 5)  # in case the app, which keeps the time, is killed
        print(json.dumps(_reply(request, requests.read(request["size"]))), file=replies, flush=True)
        if sys.platform != "win32":
            signal.alarm(0)


def _reply(request: dict[str, Json], data: bytes) -> dict[str, Json]:
    try:
        if request["kind"] == "picture":
            from ...formats.documents.pdf_picture import page_picture

            return page_picture(data, request["page"], request["passage"])
        content = _content(request["kind"], data, request["type"], request["encoding"])
    except InputError as error:
        return {"error": str(error)}
    except MemoryError:
        return {"error": f"Reading the file needs more than {MEMORY_BYTES // 10**6:,} MB of memory. Split it."}
    except ImportError as error:
        return {"error": f"Its reader is not installed: {error}.", "is_passing": True}
    except Exception:  # each parser passes on whatever its zip, XML or PDF reader raises
        return {"error": DAMAGED}
    if sum(len(page.text) for page in content.pages) > TEXT_LENGTH:
        return {"error": f"The file's text is over the limit of {TEXT_LENGTH:,} characters. Split it."}
    return asdict(content)


def _content(kind: DocumentKind, data: bytes, media_type: str, encoding: str | None) -> Content:
    """Each parser is imported when a file first needs it."""
    match office_kind(data) if kind == "office" else kind:
        case "pdf":
            from ...formats.documents.pdf import pdf_content

            return pdf_content(data)
        case "word":
            from ...formats.documents.word import word_content

            return word_content(data)
        case "slides":
            from ...formats.documents.slides import slides_content

            return slides_content(data)
        case "workbook" | "csv":
            from ...formats.documents.tables import csv_content, workbook_content

            return csv_content(plain_text(data, encoding)) if kind == "csv" else workbook_content(data)
        case _:
            from ...formats.documents.pages import archive_content, page_content

            return archive_content(data) if kind == "mhtml" else page_content(data, media_type)
