"""What a plan may name as a document: a file value, a path in `docs/` or, for `read`, a URL."""

import re
from collections.abc import Iterable
from pathlib import Path

from ...plan.documents import is_address
from ...plan.errors import InputError, StepError
from ...plan.files import is_file
from ...plan.values import Json, in_text, quote, structured
from ...store.workspace import Workspace
from ..builtin.http import encode_references
from ..context import CallContext
from ..files import path_in_docs
from .folder import read_document

_LIKE_A_HOST = re.compile(r"\s*(?:www\.|[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|io|cn|gov|edu)(?:/|$))", re.IGNORECASE)


def fill_source(texts: list[str], values: list[Json]) -> Json:
    """A reference inside a URL is encoded, as in `http`."""
    if len(values) == 1 and not "".join(texts).strip():
        return values[0]
    if is_address(texts[0].strip() or values[0]):
        return encode_references(texts, values)
    if any(map(is_file, values)):
        raise StepError('A file cannot stand inside text. For several, write a list: ["#first", "#second"].')
    return texts[0] + "".join(in_text(value) + text for value, text in zip(values, texts[1:], strict=True))


def fill_files(texts: list[str], values: list[Json]) -> Json:
    """A reference that is null gives no files. It must not count as left out, which would search `docs/`."""
    return [] if (filled := fill_source(texts, values)) is None else filled


def listed_sources(given: Json) -> list[Json]:
    """One source, or lists of them at any depth."""
    if isinstance(given := structured(given), list):
        return [source for each in given for source in listed_sources(each)]
    return [] if given is None or (isinstance(given, str) and not given.strip()) else [given]


def load_source(source: Json, root: Path, context: CallContext) -> tuple[str, bytes]:
    """The name and the bytes of a file value, or of a path in `docs/`. It blocks."""
    if is_file(source):
        return source["name"], context.files.read(source)
    if not isinstance(source, str) or is_address(source):
        raise StepError(f"{quote(source)} is no file, and no path in docs/.")
    docs = Workspace(root).docs
    try:
        path = path_in_docs(docs, source)
    except InputError as error:
        raise StepError(str(error) + " A URL starts with https://." * bool(_LIKE_A_HOST.match(source))) from None
    name = f"docs/{path.relative_to(docs).as_posix()}"
    try:
        return name, read_document(path)
    except InputError as error:
        raise StepError(f"{name} cannot be read. {error}") from None


def distinct_names(files: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """By its name and digest, what each file is called as a source. A second file of one name gets a number."""
    called: dict[tuple[str, str], str] = {}
    counts: dict[str, int] = {}
    for name, digest in dict.fromkeys(files):
        counts[name] = counts.get(name, 0) + 1
        called[name, digest] = name + f" #{counts[name]}" * (counts[name] > 1)
    return called
