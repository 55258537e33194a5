"""A source as a person sees it on opening it: the passage, with the text around it or on a picture of its page."""

from typing_extensions import TypedDict

from ...formats.documents.excerpts import span_of
from ..context import CallContext
from ..services.secrets import Secrets
from ..threads import on_thread

_AROUND = 6_000


class OpenedSource(TypedDict):
    before: str
    after: str
    is_found: bool
    """False if the document no longer holds the passage."""
    picture: str | None
    """A PDF's page as a data URL, with the passage marked."""


async def open_source(name: str, data: bytes, page: int | None, passage: str, secrets: Secrets) -> OpenedSource:
    """With no passage it opens at the start. Raises InputError."""
    from ...formats.documents.kinds import kind_of  # not at start-up
    from .parsers import parsers

    context, picture = CallContext(), None
    if page and kind_of(name, data) == "pdf":  # one page is read far sooner than all
        drawn = await parsers().ask({"kind": "picture", "page": page, "passage": passage}, data, context)
        text, picture = drawn["text"], drawn["picture"]
    else:
        content = await parsers().read(name, data, context)
        text = "".join(each.text for each in content.pages if each.number == page) if page else content.markdown
    shown = await on_thread(lambda: str(secrets.remove(text)))
    span = await on_thread(lambda: span_of(passage, shown))
    start, end = span or (0, 0)
    before, after = shown[max(0, start - _AROUND) : start], shown[end : end + _AROUND * (1 if span else 8)]
    return OpenedSource(
        before="…\n\n" + before.partition("\n\n")[2] if start > _AROUND else before,
        after=after + "\n\n…" * (end + len(after) < len(shown)),
        is_found=span is not None or not passage,
        picture=picture if shown == text else None,
    )
