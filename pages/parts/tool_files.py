"""The Tools page's part in editing tool files. The editor itself is the Studio's."""

import streamlit as st

from planboard.plan.signature import ToolSpec
from planboard.studio.exchange import Mailbox
from planboard.studio.state import Studio
from planboard.studio.tools.editor import ToolEditor
from planboard.tools.custom.loader import survey

from . import engine
from .auth import person
from .widgets import component, plain


def chosen() -> str | None:
    """The file that the address names, for those who may edit it."""
    return st.query_params.get("file") if person.is_admin() else None


def new_tool() -> None:
    if not person.is_admin():
        return
    with st.popover("New tool", icon=":material/add:", key=f"new-tool-{chosen()}"):
        with st.form("new-tool", border=False):
            name = st.text_input("Tool name", placeholder="look_up_order")
            st.caption("A tool is a Python function. It gets a file of its own in the workspace's tools folder.")
            is_asked = st.form_submit_button("Create", type="primary")
        if is_asked:
            with plain.errors():
                _open(_editor().create(name.strip(), None))
                st.rerun()
        st.page_link("pages/settings.py", label="Or connect an MCP server in Settings", icon=":material/settings:")


def edit_button(tool: ToolSpec) -> None:
    if tool.origin == "workspace" and person.is_admin() and (file := _editor().file_of(tool.name)):
        st.button("Edit the code", icon=":material/code:", on_click=_open, args=(file,))


def file_list(wanted: str) -> bool:
    """Those whose names hold that text, broken and shared ones too. False if there is none."""
    if not person.is_admin():
        return False
    store, is_listed = _editor().store, False
    for title, icon, names in (("Your files", "code", store.names()), ("Deleted files", "delete", store.deleted())):
        if found := [name for name in names if wanted in name.casefold()]:
            st.html(f'<div class="page-group">{title}</div>')
            is_listed = True
        for name in found:
            st.button(
                plain.label(name),
                key=f"file-{name}",
                icon=f":material/{icon}:",
                type="secondary" if name == chosen() else "tertiary",
                width="stretch",
                on_click=_open,
                args=(name,),
            )
    return is_listed


def editor(file: str) -> None:
    _exchange(file, survey(engine.workspace().tools))


# The timer is there for the same reason as the Studio's.
@st.fragment(run_every=3600)
def _exchange(file: str, listed: object) -> None:
    """`listed` stands for the files as the rest of the page shows them."""
    with plain.errors():
        update = _mailbox().answer(component.tool_editor_mail())
        if renamed := _editor().renamed.pop(file, None):
            _open(renamed)
        if renamed or survey(engine.workspace().tools) != listed:
            st.rerun()  # the same mail is then answered again
        component.tool_editor(update, file)


def _open(file: str) -> None:
    st.query_params.from_dict({"file": file})


def _mailbox() -> Mailbox:
    if "tools" not in st.session_state:
        st.session_state["tools"] = Mailbox(Studio(engine.workspace(), person.name(), person.is_admin))
    mailbox: Mailbox = st.session_state["tools"]
    return mailbox


def _editor() -> ToolEditor:
    return _mailbox().studio.tool_editor
