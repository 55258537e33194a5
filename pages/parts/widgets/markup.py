"""Small pieces of HTML for runs. Markup escapes whatever is put into it, unless that is Markup too."""

from collections.abc import Iterable, Sequence

import streamlit as st
from markupsafe import Markup

STATUS_SIGNS = {
    "done": "✓",
    "failed": "✕",
    "running": "●",
    "waiting": "◔",
    "paused": "‖",
    "skipped": "–",
    "blocked": "⊘",
    "cancelled": "■",
    "interrupted": "!",
    "pending": "○",
    "queued": "○",
}
_MARKS = {
    "pinned": ("A pinned value: the tool was not called", "pinned"),
    "sample": ("Made-up evidence: the tool was not called", "sample data"),
    "edited": ("A person changed this output", "edited"),
    "edited-args": ("A person changed the arguments", "edited args"),
    "forced": ("A person chose this route", "forced"),
    "reused": ("Taken from an earlier run", "reused"),
    "redacted": ("The tool gave a secret of this workspace, and [secret] stands in its place", "redacted"),
}


def clip(text: str, width: int) -> str:
    line = " ".join(text[: width * 4].split())
    return line if len(line) <= width and len(text) <= width * 4 else line[: width - 1] + "…"


def status(name: str) -> Markup:
    return Markup('<span class="page-pill page-is-{0}">{1} {0}</span>').format(name, STATUS_SIGNS[name])


def marks(names: Iterable[str]) -> Markup:
    pill = Markup('<span class="page-pill page-mark" title="{}">{}</span>')
    return Markup().join(pill.format(*_MARKS[name]) for name in names)


def span(text: object, kind: str) -> Markup:
    return Markup('<span class="page-{}">{}</span>').format(kind, text)


def facts(pairs: dict[str, object]) -> None:
    items = (Markup("<div><dt>{}</dt><dd>{}</dd></div>").format(*pair) for pair in pairs.items())
    st.html(Markup('<dl class="page-facts">{}</dl>').format(Markup().join(items)))


def table(name: str, head: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    def cells(tag: str, values: Sequence[object]) -> Markup:
        return Markup().join(Markup("<{0}>{1}</{0}>").format(tag, value) for value in values)

    body = (Markup("<tr>{}</tr>").format(cells("td", row)) for row in rows)
    shape = Markup(
        '<div class="page-table"><table aria-label="{}"><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>'
    )
    st.html(shape.format(name, cells("th", head), Markup().join(body)))
