"""The one form in which found text becomes evidence."""

from collections.abc import Iterable

from ...plan.errors import StepError

NOTHING_FOUND = "Nothing was found."


def as_query(text: str, limit: int) -> str:
    query = " ".join(text.split())
    if not query:
        raise StepError("The query is empty.")
    if len(query) > limit:
        raise StepError(
            f"The query has {len(query):,} characters, and the limit is {limit}: add a step that shortens it."
        )
    return query


def with_sources(passages: Iterable[tuple[str, str, str]], width: int) -> str:
    """Each title, source and text, numbered."""
    written = []
    for number, (title, source, text) in enumerate(passages, 1):
        short = text.strip() if len(text) <= width else text[: width - 1].strip() + "…"
        written.append(f"[{number}] {title} ({source})\n{short}" if title else f"[{number}] {source}\n{short}")
    return "\n\n".join(written) or NOTHING_FOUND
