"""The ways to get more cases: from a file, and from a run."""

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from planboard.cases.capture import save_run_as_case
from planboard.cases.columns import Column
from planboard.cases.file import refuse_malformed
from planboard.cases.files import keep_file
from planboard.cases.importing import SUFFIXES, Table, Upload, cell_text, read_upload
from planboard.cases.merging import Merged, Paths, merge
from planboard.cases.model import Written, digest, name_of, read_cases
from planboard.formats.opening import WrongEncoding
from planboard.formats.sheets import Sheet
from planboard.plan import limits
from planboard.run.inspect.history import RunSummary

from .. import engine
from ..widgets import markup, plain, words
from ..widgets.encodings import choose_encoding
from .suite import Suite, turn_to

_SAMPLES = 3
_UPDATES_SHOWN = 8
_RUNS_OFFERED = 30
_ORIGINS = ("app", "cli", "api", "serve")


@st.dialog("Import cases", width="large")
def import_cases(suite: Suite) -> None:
    file = st.file_uploader(
        "A CSV, Excel or JSON Lines file with a row for each case", type=list(SUFFIXES), max_upload_size=2
    )
    if file is None:
        return
    with plain.errors():
        if (upload := _read(suite, file)) is None:
            return
        cases, paths = (upload.cases, None) if upload.cases else _from_sheets(suite, upload.sheets, file.file_id)
        refuse_malformed(read_cases(cases, suite.opened.document, suite.catalog))
        before, changes = suite.file.read(), st.container()
        with st.container(horizontal=True, vertical_alignment="center"):
            replace = bool(suite.cases) and st.toggle(
                f"Replace the {words.count(len(suite.cases), 'case')} that I have"
            )
            merged = merge([] if replace else before.cases, cases, paths)
            if merged.updated and st.toggle("Add changed rows as new cases"):
                merged = merge(before.cases, cases, paths, update=False)
            st.space("stretch")
            is_confirmed = st.button(f"Import {words.count(len(cases), 'case')}", type="primary")
        with changes:
            _show_updates(suite, merged)
        if is_confirmed:
            suite.remember(before, suite.file.save(merged.cases, suite.saved if replace else before))
            updated = f" Updated {words.count(len(merged.updated), 'case')}." * bool(merged.updated)
            held = f" The other {merged.unchanged:,} were there already." * bool(merged.unchanged)
            _show_cases(f"Imported {words.count(merged.added, 'case')}.{updated}{held}")


def _read(suite: Suite, file: UploadedFile) -> Upload | None:
    """None until a person has chosen the encoding of a file that is not Unicode."""
    try:
        return read_upload(file.name, file.getvalue(), suite.columns)
    except WrongEncoding:
        encoding = choose_encoding(file.getvalue(), file.file_id)
    return read_upload(file.name, file.getvalue(), suite.columns, encoding) if encoding else None


def _show_updates(suite: Suite, merged: Merged) -> None:
    if not merged.updated:
        return
    adds = f", and adds {merged.added:,}" * bool(merged.added)
    plain.text(f"This updates {words.count(len(merged.updated), 'case')}{adds}", "heading")
    for old, new in merged.updated[:_UPDATES_SHOWN]:
        cells = {
            each.path: (each.title, *(suite.columns.show(each, case) for case in (old, new)))
            for each in reversed(suite.columns.all)
        }
        changed = [
            f"{title}: {markup.clip(was, 80) or 'empty'} → {markup.clip(now, 80) or 'empty'}"
            for title, was, now in reversed(cells.values())
            if was != now
        ]
        plain.text(" · ".join([markup.clip(name_of(old), 40), *changed]), "caption")
    if more := merged.updated[_UPDATES_SHOWN:]:
        plain.text(f"And {len(more):,} more.", "caption")


def _from_sheets(suite: Suite, sheets: list[Sheet], key: str) -> tuple[list[Written], Paths]:
    sheet = sheets[0]
    with st.container(horizontal=True):
        if len(sheets) > 1:
            sheet = sheets[st.selectbox("Sheet", range(len(sheets)), format_func=lambda at: sheets[at].name, width=260)]
        table = Table.of(sheet, suite.columns)
        key = f"{key}-{sheet.name}-{digest(table.headers)}"  # another encoding gives other headers, and new guesses
        if not sheet.keyed:
            header_row = st.number_input(
                "Headers are in row",
                0,
                max(sheet.rows),
                table.header_row,
                key=f"header-{key}",
                width=170,
                help="0 if the file has no headers.",
            )
            table = Table.of(sheet, suite.columns, header_row)
    plain.text("What does each column hold?", "heading")
    meanings = [
        _meaning(suite, table, at, guess, f"{key}-{table.header_row}") for at, guess in enumerate(table.guessed())
    ]
    cases = table.cases(meanings)
    if remarks := table.remarks(meanings):
        plain.text(" ".join(remarks), "caption")
    return cases, [column.path for column in meanings if column]


def _meaning(suite: Suite, table: Table, at: int, guess: Column | None, key: str) -> Column | None:
    header = table.headers[at] or f"Column {at + 1}"
    options = {"": None} | {column.id: column for column in suite.columns.all}
    name, samples, choice = st.columns([2, 6, 3], vertical_alignment="center")
    name.html(markup.span(markup.clip(header, 40), "strong"))
    texts = list(dict.fromkeys(map(cell_text, table.cells(at))))
    shown = " · ".join(markup.clip(text, 40) for text in texts[:_SAMPLES])
    samples.html(markup.span(shown or "empty", "dim"))

    def title(option: str) -> str:
        column = options[option]
        return (
            "Leave out" if column is None else f"Input: {column.path[-1]}" if column.kind == "input" else column.title
        )

    chosen = choice.selectbox(
        f"Column {at + 1} is",
        list(options),
        list(options).index(guess.id if guess else ""),
        format_func=title,
        key=f"meaning-{key}-{at}",
        label_visibility="collapsed",
    )
    return options[chosen]


@st.dialog("Add files", width="medium")
def add_files(suite: Suite) -> None:
    form = suite.columns.plan.form
    names = [name for name, asked in form.items() if asked.takes_files]
    name = st.selectbox("Input", names, format_func=lambda each: form[each].label or each) if names[1:] else names[0]
    files = st.file_uploader(
        "They are saved in plans/files/", accept_multiple_files=True, max_upload_size=limits.STORED_FILE_BYTES // 10**6
    )
    choices = ["A case for each", *["One case with all"] * (form[name].type == "files"), "No case yet"]
    made = st.radio("Make", choices, horizontal=True, label_visibility="collapsed")
    if st.button(f"Add {words.count(len(files), 'file')}", type="primary", disabled=not files):
        with plain.errors():
            paths = [keep_file(engine.workspace(), each.name, each.getvalue()) for each in files]
            each: list[object] = [[path] if form[name].type == "files" else path for path in paths]
            values = each if made == choices[0] else [] if made == choices[-1] else [paths]
            before = suite.file.read()
            added = suite.file.add([{"inputs": {name: value}} for value in values]) if values else 0
            suite.remember(before, suite.file.read())
            _show_cases(f"Saved {words.count(len(paths), 'file')}, and added {words.count(added, 'case')}.")


@st.dialog("Add a case from a run", width="medium")
def add_from_run(suite: Suite) -> None:
    runner = engine.runner()
    found = [run for origin in _ORIGINS for run in runner.runs(name=suite.name, origin=origin, limit=_RUNS_OFFERED)]
    runs = {run.run: run for run in sorted(found, key=lambda run: -run.created) if run.status in ("done", "failed")}
    if not runs:
        plain.text("This plan has no finished run yet. Run it in the Studio first.", "info")
        return
    titles = words.distinct({run_id: _run_title(run) for run_id, run in runs.items()})
    run_id = st.selectbox("Run", list(runs), format_func=titles.__getitem__)
    plain.text(runs[run_id].error or f"Result: {runs[run_id].result}", "summary")
    name = st.text_input("Name", placeholder="Leave it empty to name it after its inputs")
    pin = st.checkbox("Pin model, document and network outputs, to need no key", value=True)
    if st.button("Add the case", type="primary"):
        with plain.errors():
            before = suite.file.read()
            save_run_as_case(runner, run_id, suite.name, name=name, pin=pin)
            suite.remember(before, suite.file.read())
            _show_cases("The case is added.")


def _run_title(run: RunSummary) -> str:
    inputs = markup.clip(", ".join(run.inputs.values()), 50) or run.run
    return " · ".join([words.moment(run.created), run.status, *["sample data"] * ("sample" in run.marks), inputs])


def _show_cases(news: str) -> None:
    st.toast(news)
    turn_to("cases")
    st.rerun()
