"""The pages, files and passages that a step found, read back from its arguments and output."""

import re
from collections.abc import Iterator
from typing import NotRequired

from typing_extensions import TypedDict

from ...plan.documents import is_address
from ...plan.files import File, is_file
from ...plan.values import Json, as_list, as_text
from ...tools.documents.sources import distinct_names, listed_sources
from ...tools.services.passages import NOT_SEARCHED
from ..model.records import StepRecord

_NUMBERED = re.compile(r"(?:\A|\n\n)\[(\d{1,3})\] ([^\n]+)\n")
_TITLED_LINK = re.compile(r"(.*) \((\S+)\)")
_PAGE = re.compile(r", page (\d{1,6})(?=\)?\Z)")


class Citation(TypedDict):
    title: str
    address: str
    """A URL, a path that starts with `docs/`, or a file's name."""
    page: NotRequired[int]
    text: NotRequired[str]
    """The passage, if it is one of a document."""
    file: NotRequired[File]
    number: NotRequired[int]
    """What a model cites a passage by, as in `[2]`."""


def citations_of(record: StepRecord) -> list[Citation]:
    cite = {"search": _of_search, "wikipedia": _of_search, "retrieve": _of_retrieve, "read": _of_read}.get(
        record["tool"]
    )
    if cite is None or record["status"] != "done":
        return []
    args, output = record["args"], record["output"]
    if isinstance(args, list):  # `for_each`, whose outputs need not line up with its items
        merged = {name: [each.get(name) for each in args if isinstance(each, dict)] for name in ("files", "source")}
        return list(cite(merged, as_list(output)))
    return list(cite(args if isinstance(args, dict) else {}, as_list(output)))


def _numbered(output: Json) -> Iterator[tuple[str, str]]:
    """The heading and the text of each passage that `with_sources` wrote."""
    starts: list[re.Match[str]] = []
    for found in _NUMBERED.finditer(output if isinstance(output, str) else ""):
        if int(found[1]) == len(starts) + 1:  # a passage may have numbered lines of its own
            starts.append(found)
    for start, end in zip(starts, [*(each.start() for each in starts[1:]), None], strict=False):
        yield start[2], output[start.end() : end].partition(f"\n\n{NOT_SEARCHED}")[0]


def _of_search(args: dict[str, Json], outputs: list[Json]) -> Iterator[Citation]:
    for heading, _ in (each for output in outputs for each in _numbered(output)):
        link = _TITLED_LINK.fullmatch(heading)
        yield Citation(title=link[1] or link[2], address=link[2]) if link else Citation(title=heading, address=heading)


def _of_retrieve(args: dict[str, Json], outputs: list[Json]) -> Iterator[Citation]:
    given = {(each["name"], each["$file"]): each for each in listed_sources(args.get("files")) if is_file(each)}
    files = {called: given[key] for key, called in distinct_names(given).items()}
    for output in (each for of_item in outputs for each in as_list(of_item)):
        if isinstance(output, dict) and {"text", "source"} <= output.keys():
            yield _passage("", as_text(output["source"]), output.get("page"), as_text(output["text"]), files)
        for number, (heading, text) in enumerate(_numbered(output), 1):
            page = _PAGE.search(heading)
            cited = _passage(*_title_and_source(_PAGE.sub("", heading), files), page and int(page[1]), text, files)
            yield {**cited, "number": number}


def _title_and_source(heading: str, files: dict[str, File]) -> tuple[str, str]:
    """Both may hold brackets, as "report (1).pdf" does."""
    if heading not in files and heading.endswith(")"):
        starts = (len(heading) - len(name) - 3 for name in files if heading.endswith(f" ({name})"))
        if (at := next(starts, heading.rfind(" (docs/"))) >= 0:
            return heading[:at], heading[at + 2 : -1]
    return "", heading


def _passage(title: str, source: str, page: Json, text: str, files: dict[str, File]) -> Citation:
    cited = Citation(title=title or source, address=source, text=text)
    if isinstance(page, int):
        cited["page"] = page
    if source in files:
        cited["file"] = files[source]
    return cited


def _of_read(args: dict[str, Json], outputs: list[Json]) -> Iterator[Citation]:
    for source in listed_sources(args.get("source")):
        if is_file(source):
            yield Citation(title=source["name"], address=source["name"], file=source)
        elif isinstance(source, str):
            address = source.strip() if is_address(source) else f"docs/{source.strip().removeprefix('docs/')}"
            yield Citation(title=address, address=address)
