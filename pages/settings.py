"""The workspace's models, search, web access, MCP servers and keys. No key is ever sent to the browser."""

import html
import shlex
from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.parts import engine, frame
from pages.parts import settings_dialogs as dialogs
from pages.parts.auth import person
from pages.parts.widgets import plain, words
from pages.parts.widgets.budget import budget_fields
from planboard.plan.errors import InputError
from planboard.run.model.budgets import typed_budget
from planboard.store import settings_edits as edits
from planboard.store.settings import load_settings
from planboard.store.tables.common import ModelSettings
from planboard.tools.probe import ProbeResult, try_embedding, try_model, try_search, try_servers


def section(title: str, about: str) -> DeltaGenerator:
    st.divider()
    left, right = st.columns([1, 2.6], gap="large")
    left.subheader(title, anchor=False)
    left.caption(about)
    return right


def row(title: str, detail: str, *pills: tuple[str, str]) -> DeltaGenerator:
    """A line that says what something is. Its buttons go in the container returned."""
    line = st.container(horizontal=True, vertical_alignment="center")
    marks = "".join(f'<span class="page-pill {tone}">{html.escape(text)}</span>' for text, tone in pills)
    line.html(
        f'<span class="page-strong">{html.escape(title)}</span>&ensp;{marks}'
        f'<div class="page-text page-caption">{html.escape(toolbox.redact(detail))}</div>'
    )
    return line


def key_pill(variable: str | None) -> tuple[str, str]:
    if variable is None:
        return "no key", ""
    if not settings.variable(variable):
        return "key missing", "page-is-waiting"
    return "key saved" if variable in settings.saved else "key from the environment", "page-is-done"


def remove_button(line: DeltaGenerator, key: str, warning: str, remove: Callable[[], None]) -> None:
    with line.popover("Remove", key=f"remove-{key}"):
        plain.text(warning, "caption")
        if st.button("Yes, remove", key=f"sure-{key}", type="primary"):
            remove()
            st.rerun()


def show_test(test: Callable[[], ProbeResult]) -> None:
    with st.spinner("Testing…"):
        trial = test()
    if trial.error:
        plain.error(trial.error)
    else:
        plain.text(f"Connected: it answered in {words.duration(trial.seconds)}.", "success")


def model_card(name: str, model: ModelSettings, *, default: bool) -> None:
    written = name in settings.tables.models
    pills = [("in use by default", "page-is-running")] if default else []
    line = row(name, f"{model.model} at {model.base_url}", *pills, key_pill(model.api_key_env))
    if not default and line.button("Make default", key=f"default-{name}", type="tertiary"):
        edits.set_default_model(workspace, name)
        st.rerun()
    test = line.button("Test", key=f"test-model-{name}")
    if line.button("Edit", key=f"edit-model-{name}"):
        dialogs.edit_model(settings, name)
    if written:
        warning = "Steps that name this model will fail. Its key stays under Keys."
        remove_button(line, f"model-{name}", warning, partial(edits.remove_model, workspace, name))
    if test:
        show_test(partial(try_model, toolbox, name))


def models() -> None:
    for place, (name, model) in enumerate(settings.models.items()):
        with st.container(border=True, key=f"model-{name}"):
            model_card(name, model, default=place == 0)
    if not settings.models:
        plain.text("No model yet. Plans with no model steps run without one.", "info")
    if st.button("Add a model", icon=":material/add:", type="secondary" if settings.models else "primary"):
        dialogs.add_model(settings)


def budget() -> None:
    saved = settings.tables.budget
    with st.form("budget", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            typed = budget_fields({"tokens": saved.tokens, "cost": saved.cost})
            save = st.form_submit_button("Save budget")
        if save:
            with plain.errors():
                edits.save_budget(workspace, **typed_budget(*typed))
                plain.text("Saved.", "success")


def embedding() -> None:
    if (model := settings.tables.embedding) is None:
        if st.button("Add an embedding model", icon=":material/add:"):
            dialogs.edit_embedding(settings)
        return
    with st.container(border=True, key="embedding-model"):
        line = row(model.model, model.base_url, key_pill(model.api_key_env))
        test = line.button("Test", key="test-embedding")
        if line.button("Edit", key="edit-embedding"):
            dialogs.edit_embedding(settings)
        warning = "Documents will be searched by keyword alone. Its key stays under Keys."
        remove_button(line, "embedding", warning, partial(edits.remove_embedding, workspace))
        if test:
            show_test(partial(try_embedding, toolbox))


def search() -> None:
    config = settings.tables.search
    with st.container(border=True, key="search-service"):
        line = row("Tavily", config.base_url, key_pill(config.api_key_env))
        test = line.button("Test", key="test-search")
        if line.button("Edit" if settings.variable(config.api_key_env) else "Add a key", key="edit-search"):
            dialogs.edit_search(settings)
        if test:
            show_test(partial(try_search, toolbox))
    contact = settings.tables.wikipedia.contact
    with st.container(border=True, key="wikipedia"):
        line = row("Wikipedia", f"Contact: {contact}" if contact else "Needs no key. With a contact, it allows more.")
        if line.button("Edit" if contact else "Add a contact", key="edit-wikipedia"):
            dialogs.edit_wikipedia(settings)


def web_access() -> None:
    with st.form("allow", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            allowed = ", ".join(settings.tables.http.allow)
            hosts = st.text_input("Allowed private hosts", allowed, placeholder="intranet.example:8080, localhost:3000")
            save = st.form_submit_button("Save hosts")
        if save:
            with plain.errors():
                edits.allow_hosts(workspace, hosts)
                plain.text("Saved.", "success")
    for host, tied in settings.tables.http.keys.items():
        with st.container(border=True):
            line = row(host, f"{tied.api_key_env} goes in the {tied.header} header", key_pill(tied.api_key_env))
            warning = "Requests to this host will go without a key."
            remove_button(line, f"host-{host}", warning, partial(edits.remove_host_key, workspace, host))
    if st.button("Tie a key to a host", icon=":material/add:"):
        dialogs.add_host_key()


def server_states() -> dict[str, ProbeResult]:
    """Tested on coming to the page, and after a change to a server or a key."""
    setup = hash(repr([settings.tables.mcp, settings.saved]))
    if frame.take_arrival() or st.session_state.get("servers-tested") != setup:
        st.session_state["servers-tested"] = None  # a click may end this drawing in mid-test
        with st.spinner("Connecting…"):
            st.session_state.update({"server-states": try_servers(toolbox), "servers-tested": setup})
    states: dict[str, ProbeResult] = st.session_state["server-states"]
    return states


def test_again(name: str) -> None:
    if toolbox.server_fault(name):
        toolbox.reconnect()
    st.session_state["servers-tested"] = None


def servers() -> None:
    states = server_states() if settings.tables.mcp else {}
    for name, server in settings.tables.mcp.items():
        if (state := states.get(name)) is None:  # another tab has just removed it
            continue
        with st.container(border=True, key=f"server-{name}"):
            fault = state.error
            pill = ("not connected", "page-is-failed") if fault else (words.count(state.output, "tool"), "page-is-done")
            line = row(name, server.url or shlex.join(server.command), pill)
            if fault:
                plain.error(fault)
            line.button("Try again" if fault else "Test", key=f"again-{name}", on_click=test_again, args=(name,))
            if line.button("Edit", key=f"edit-server-{name}"):
                dialogs.edit_server(settings, name)
            warning = "Steps that call its tools will fail."
            remove_button(line, f"server-{name}", warning, partial(edits.remove_mcp_server, workspace, name))
    if st.button("Add an MCP server", icon=":material/add:"):
        dialogs.add_server()


def keys() -> None:
    for variable in settings.saved:
        with st.container(border=True, key=f"variable-{variable}"):
            line = row(variable, "")
            warning = "It is deleted from .env, and cannot be brought back."
            remove_button(line, f"key-{variable}", warning, partial(edits.remove_key, workspace, variable))
    if st.button("Save a key", icon=":material/add:"):
        dialogs.add_key()


workspace, toolbox = engine.workspace(), engine.runner().toolbox
st.header("Settings", anchor=False)
person.require_admin()
plain.text(f"Kept in {workspace.settings_file}, which you can also edit yourself.", "caption")
st.html("<style>[data-testid=stMain] hr { margin: 0.4rem 0; } [data-testid=stMain] h3 { padding-top: 0; }</style>")
try:
    settings = load_settings(workspace.root)
except InputError as error:
    plain.error(str(error))
    st.button("I have mended the file", icon=":material/refresh:")
    st.stop()

with section("Models", "For the planner, and for llm, classify and solve steps. A step may name any of them."):
    models()
with section("Budget", "For each run that is given none of its own. At it the run stops, and can be resumed."):
    budget()
with section("Documents", "With an embedding model, retrieve steps search by meaning as well as by keyword."):
    embedding()
with section("Web search", "For search and wikipedia steps."):
    search()
with section("Web requests", "http and read steps reach only public addresses, and the private hosts allowed here."):
    web_access()
with section("MCP servers", "Their tools become steps, beside the built-in ones."):
    servers()
with section("Keys", "Kept in .env, which only you can read and git ignores. They are never shown again."):
    keys()
