"""The files in the workspace's docs folder, what became of each, and a box to try a search."""

import html
from typing import Literal

import streamlit as st

from pages.parts import engine, frame
from pages.parts.widgets import plain, words
from pages.parts.widgets.encodings import choose_encoding
from planboard.formats.documents.model import DOCUMENT_BYTES
from planboard.formats.unmarked import unmarked
from planboard.plan.errors import PlanboardError
from planboard.tools.context import CallContext
from planboard.tools.documents.editing import NameTaken, add_document, document_bytes, remove_document, save_as_unicode
from planboard.tools.documents.index import FileState
from planboard.tools.loop import submit

PER_PAGE = 25
FOUND = 5
NOT_UNICODE = "is not UTF-8 text."
STYLE = """<style>
[class*="st-key-document-"] { padding: 0.4rem 0; border-top: 1px solid var(--line); }
[class*="st-key-document-"] > :first-child { flex: 1 1 0; min-width: 0; }
.page-passage { padding: 0.6rem 0.9rem; border: 1px solid var(--line); border-radius: 10px; }
.page-passage .page-text { max-height: 14rem; margin-top: 0.3rem; overflow: auto; font-size: 0.93rem; }
</style>"""


def add(name: str, data: bytes, if_taken: Literal["replace", "keep both"] | None = None) -> None:
    taken: dict[str, bytes] = st.session_state.setdefault("names-taken", {})
    taken.pop(name, None)
    try:
        add_document(workspace.docs, name, data, if_taken)
    except NameTaken:
        taken[name] = data
    except PlanboardError as refusal:
        st.session_state.setdefault("not-added", []).append(str(refusal))


def take_uploads(key: str) -> None:
    for file in st.session_state[key]:
        add(file.name, file.getvalue())
    st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1  # a new key empties the box


def uploader() -> None:
    key = f"upload-{st.session_state.get('uploads', 0)}"
    st.file_uploader(
        "Add PDF, Word, PowerPoint, Excel, CSV, HTML, Markdown or text files",
        accept_multiple_files=True,
        max_upload_size=DOCUMENT_BYTES // 1_000_000,
        key=key,
        on_change=take_uploads,
        args=(key,),
    )
    for refusal in st.session_state.pop("not-added", []):
        plain.error(refusal)
    taken = st.session_state.get("names-taken", {})
    for name, data in taken.items():
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.html(f"There is already another <b>{html.escape(name)}</b>.")
            st.button("Replace it", key=f"replace-{name}", on_click=add, args=(name, data, "replace"))
            st.button("Keep both", key=f"both-{name}", on_click=add, args=(name, data, "keep both"))
            st.button("Cancel", key=f"cancel-{name}", type="tertiary", on_click=taken.pop, args=(name, None))


@st.dialog("Choose the encoding", width="medium")
def encoding_dialog(name: str) -> None:
    with plain.errors():
        encoding = choose_encoding(document_bytes(workspace.docs, name), name)
        plain.text(f"{name} is saved again as UTF-8, with the same text.", "caption")
        if st.button("Save as UTF-8", type="primary", disabled=not encoding) and encoding:
            save_as_unicode(workspace.docs, name, encoding)
            st.rerun()


def file_row(file: FileState) -> None:
    state, tone = (
        ("not read", "failed") if file.error else ("partly read", "waiting") if file.gaps else ("ready", "done")
    )
    counts = [*([words.count(file.pages, "page")] if file.pages else []), words.count(file.passages, "passage")]
    detail = file.error or " ".join([", ".join(counts) + "." * bool(file.gaps), *file.gaps])
    with st.container(horizontal=True, vertical_alignment="center", key=f"document-{file.name}"):
        st.html(
            f'<span class="page-strong">{html.escape(file.name.removeprefix("docs/"))}</span>&ensp;'
            f'<span class="page-pill page-is-{tone}">{state}</span>'
            f'<div class="page-text page-caption">{html.escape(detail)}</div>'
        )
        if NOT_UNICODE in (file.error or "") and st.button("Choose its encoding", key=f"choose-{file.name}"):
            encoding_dialog(file.name)
        with st.popover("Remove", key=f"remove-{file.name}", type="tertiary"):
            plain.text("The file is deleted from the docs folder, and cannot be brought back.", "caption")
            if st.button("Yes, remove", key=f"sure-{file.name}", type="primary"):
                remove_document(workspace.docs, file.name)
                st.rerun()


def file_list(files: list[FileState]) -> None:
    """Those that need attention come first."""
    if len(files) > PER_PAGE:
        wanted = st.text_input("Find a file", placeholder="Find a file", type="search", label_visibility="collapsed")
        files = [file for file in files if wanted.strip().casefold() in file.name.casefold()]
    rows = st.container(gap=None)
    for file in frame.paged(sorted(files, key=lambda file: (not file.error, not file.gaps)), PER_PAGE, "documents"):
        with rows:
            file_row(file)


def search_box(has_text: bool) -> None:
    with st.form("search", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        query = st.text_input("Try a search", placeholder="A question, or a few words")
        is_asked = st.form_submit_button("Search", type="primary", disabled=not has_text)
    if model := toolbox.settings.tables.embedding:
        plain.text(f"By keyword and by meaning, with {model.model}. A search first embeds what is new.", "caption")
    else:
        plain.text("By keyword. With an embedding model in Settings, it is by meaning too.", "caption")
    if not (is_asked and query.strip()):
        return
    with st.spinner("Searching…"):
        hits = submit(toolbox.library().search_docs(query, FOUND, CallContext())).result().hits
    if not hits:
        plain.text("Nothing was found.", "info")
    for found in hits:
        page = f'<span class="page-pill">page {found.page}</span>' if found.page else ""
        st.html(
            f'<div class="page-passage"><span class="page-strong">{html.escape(found.source.removeprefix("docs/"))}'
            f'</span>&ensp;{page}<span class="page-dim">{html.escape(toolbox.redact(found.title))}</span>'
            f'<div class="page-text">{html.escape(unmarked(toolbox.redact(found.text)))}</div></div>'
        )


workspace, toolbox = engine.workspace(), engine.runner().toolbox
st.header("Documents", anchor=False)
plain.text(f"What retrieve steps search. They are kept in {workspace.docs}, where you can also put them.", "caption")
st.html(STYLE)
left, right = st.columns([1.1, 1], gap="large")
with left:
    uploader()
    with st.spinner("Reading the documents…"):
        states = submit(toolbox.library().refresh(CallContext())).result()
    if states:
        lacking = sum(bool(file.error or file.gaps) for file in states)
        plain.text(words.count(len(states), "file") + f", {lacking:,} not read in full" * bool(lacking), "caption")
        file_list(states)
    else:
        plain.text("No documents yet.", "info")
with right, plain.errors():
    search_box(any(file.passages for file in states))
