"""The forms of the Settings page. A key is typed only in a dialog, which forgets it on closing."""

import shlex
from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from planboard.plan.errors import InputError
from planboard.store import settings_edits as edits
from planboard.store.presets import DASHSCOPE, OLLAMA, OPENAI, PRESETS, Preset
from planboard.store.settings import Settings
from planboard.store.tables.common import DEFAULT_MODEL, ModelSettings
from planboard.tools.services.model_list import address_to_ask, list_models

from . import engine
from .auth import person
from .widgets import plain, words

_OTHER = Preset("Another OpenAI-compatible server", "", "", None)
_EMBEDDERS = (
    OPENAI._replace(model="text-embedding-3-small"),
    DASHSCOPE._replace(model="text-embedding-v4"),
    OLLAMA._replace(model="nomic-embed-text"),
    _OTHER,
)
_MODEL_HELP = "On Azure, the name of your deployment. On vLLM, the model that it was started with."
_KEEPS = "Leave empty to keep the saved key"


def _key_input(label: str, placeholder: str = "") -> str:
    return st.text_input(label, type="password", placeholder=placeholder, autocomplete="off")


def _save(change: Callable[[], None], label: str = "Save", place: DeltaGenerator | None = None) -> None:
    if (place or st).form_submit_button(label, type="primary"):
        with plain.errors():
            person.require_admin()  # a dialog runs on its own, without its page's check
            change()
            st.rerun()


class _ModelField:
    """The name of a model: typed, or chosen from the server's list once that has been asked for."""

    def __init__(self, form: str, name: str, *, embeds: bool = False) -> None:
        self._key, self._embeds = f"model-name-{form}", embeds
        self._name: str
        self._listed: list[str]
        self._name, self._listed = st.session_state.get(f"{self._key}-list", (name, []))
        if self._key not in st.session_state and f"{self._key}-chosen" not in st.session_state:  # opened anew
            self._name, self._listed = name, []
            st.session_state.pop(f"{self._key}-list", None)

    def draw(self) -> str:
        if not self._listed:
            hint = "As the provider spells it"
            self._name = st.text_input("Model", self._name, key=self._key, placeholder=hint, help=_MODEL_HELP)
            return self._name
        options = list(dict.fromkeys(filter(None, [*self._listed, self._name])))
        chosen = st.selectbox(
            "Model",
            options,
            options.index(self._name) if self._name else None,
            key=f"{self._key}-chosen",
            placeholder="Choose one, or type a name",
            help=_MODEL_HELP,
            accept_new_options=True,
        )
        self._name = chosen or ""
        st.caption(f"The server lists {words.count(len(self._listed), 'model')}.")
        return self._name

    def buttons(self, save: Callable[[], None], url: str, key: Callable[[], str | None]) -> None:
        """Save comes first, as Enter presses the first."""
        row = st.container(horizontal=True)
        _save(save, place=row)
        if row.form_submit_button("List the server's models", icon=":material/list:"):
            with plain.errors(), st.spinner("Asking the server…"):
                person.require_admin()
                listed = list_models(address_to_ask(url), key())
                listed.sort(key=lambda name: ("embed" in name.casefold()) != self._embeds)
                st.session_state[f"{self._key}-list"] = self._name, listed
                st.rerun(scope="fragment")


def _ask_about_key(saved: str | None, old_url: str, url: str, key: str) -> Callable[[], bool]:
    """Whether the saved key goes along to a new address. The call refuses until the person has said."""
    if not (saved and "://" in url and not key.strip() and edits.is_other_server(old_url, url)):
        return lambda: False
    choices = {True: "Send the saved key to the new address", False: "Do not send it there"}
    choice = st.radio("The address has changed", list(choices), None, choices.__getitem__)

    def answer() -> bool:
        if choice is None:
            raise InputError("Choose whether the saved key goes to the new address, or enter another key.")
        return choice

    return answer


@st.dialog("Add a model", width="medium")
def add_model(settings: Settings) -> None:
    preset = st.selectbox("Provider", [*PRESETS, _OTHER], format_func=lambda each: each.title)
    with st.form(f"model-{preset.title}", border=False):
        suggested = "" if settings.models else DEFAULT_MODEL
        name = st.text_input("Name", suggested, placeholder="What steps call it, such as fast")
        has_key = settings.variable(preset.api_key_env)
        needs_key = preset.api_key_env or preset.has_own_address
        hint = _KEEPS if has_key else "" if needs_key else "Leave empty if the server needs none"
        url = "" if preset.has_own_address else preset.base_url
        model = ModelSettings.model_construct(model=preset.model, base_url=url, concurrency=preset.concurrency)
        field = _ModelField(f"new-{preset.title}", preset.model)
        values, key = _model_fields(model, field, hint, preset.base_url)
        field.buttons(
            lambda: edits.save_model(engine.workspace(), name, values, key, new=True),
            values["base_url"],
            lambda: edits.key_for(settings, name, values["base_url"], key),
        )


@st.dialog("Edit the model", width="medium")
def edit_model(settings: Settings, name: str) -> None:
    model = settings.models[name]
    with st.form("model", border=False):
        saved = settings.variable(model.api_key_env)
        field = _ModelField(f"saved-{name}", model.model)
        values, key = _model_fields(model, field, _KEEPS if saved else "")
        moves = _ask_about_key(saved, model.base_url, values["base_url"], key)
        field.buttons(
            lambda: edits.save_model(engine.workspace(), name, values, key, move_key=moves()),
            values["base_url"],
            lambda: edits.key_for(settings, name, values["base_url"], key, model.api_key_env if moves() else None),
        )


def _model_fields(
    model: ModelSettings, field: _ModelField, key_hint: str, url_hint: str = ""
) -> tuple[dict[str, Any], str]:
    values: dict[str, Any] = {
        "base_url": st.text_input("Base URL", model.base_url, placeholder=url_hint or "http://localhost:8000/v1")
    }
    key = _key_input("API key", key_hint)
    values = {"model": field.draw()} | values

    def number(column: Any, name: str, label: str, step: float) -> None:
        default = ModelSettings.model_fields[name].default
        value = getattr(model, name) if name in model.model_fields_set else None
        hint = "Automatic" if default is None else f"{default:g}"
        shown = value if value is None else type(step)(value)
        values[name] = column.number_input(
            label, value=shown, step=step, placeholder=hint, format="%g" if isinstance(step, float) else "%d"
        )

    with st.expander("Limits and prices"):
        left, middle, right = st.columns(3)
        number(left, "temperature", "Temperature", 0.1)
        number(left, "max_tokens", "Most tokens in a reply", 1)
        number(middle, "concurrency", "Requests at once", 1)
        number(middle, "timeout", "Seconds of silence allowed", 1.0)
        number(right, "input_price", "USD per million tokens in", 0.1)
        number(right, "output_price", "USD per million tokens out", 0.1)
    return values, key


@st.dialog("The embedding model", width="medium")
def edit_embedding(settings: Settings) -> None:
    old = settings.tables.embedding
    start = old or st.selectbox("Provider", _EMBEDDERS, format_func=lambda each: each.title)
    with st.form(f"embedding-{start.base_url}", border=False):
        url = st.text_input("Base URL", start.base_url, placeholder="http://localhost:8000/v1")
        saved = settings.variable(start.api_key_env)
        key = _key_input("API key", _KEEPS if saved else "Leave empty if the server needs none")
        field = _ModelField(f"embedding-{start.base_url}", start.model, embeds=True)
        model = field.draw()
        moves = _ask_about_key(saved if old else None, start.base_url, url, key)
        price = st.number_input(
            "USD per million tokens",
            min_value=0.0,
            value=old.input_price if old else None,
            step=0.01,
            format="%g",
            placeholder="The provider's listed price. For your own server, 0",
        )
        st.caption("The text of your documents, of the files that a step searches, and each query is sent there.")

        def key_there() -> str | None:
            own = old.api_key_env if old and (moves() or not edits.is_other_server(old.base_url, url)) else None
            return edits.key_for(settings, "embedding", url, key, own)

        field.buttons(
            lambda: edits.save_embedding(engine.workspace(), model, url, key, move_key=moves(), price=price),
            url,
            key_there,
        )


@st.dialog("Web search")
def edit_search(settings: Settings) -> None:
    search = settings.tables.search
    with st.form("search", border=False):
        key = _key_input("Tavily API key", _KEEPS if settings.variable(search.api_key_env) else "tvly-…")
        base_url = st.text_input("Base URL", search.base_url)
        _save(lambda: edits.save_search(engine.workspace(), base_url, key))


@st.dialog("Wikipedia")
def edit_wikipedia(settings: Settings) -> None:
    with st.form("wikipedia", border=False):
        saved = settings.tables.wikipedia.contact or ""
        contact = st.text_input("Contact", saved, placeholder="Your email address or web page")
        st.caption("It is sent with each search. Wikipedia allows far fewer requests to those who give none.")
        _save(lambda: edits.save_wikipedia_contact(engine.workspace(), contact))


@st.dialog("Tie a key to a host")
def add_host_key() -> None:
    with st.form("host-key", border=False):
        host = st.text_input("Host", placeholder="api.example.com")
        key = _key_input("API key")
        header = st.text_input("Header", "Authorization", help="In Authorization, the key is sent as a bearer token.")
        _save(lambda: edits.save_host_key(engine.workspace(), host, header, key))


@st.dialog("Add an MCP server")
def add_server() -> None:
    with st.form("server", border=False):
        name = st.text_input("Name", placeholder="files", help="Its tools are called name.tool.")
        place, key = _server_fields("", has_key=False)
        _save(lambda: edits.add_mcp_server(engine.workspace(), name, place, key), "Connect")


@st.dialog("Edit the MCP server", width="medium")
def edit_server(settings: Settings, name: str) -> None:
    server, redact = settings.tables.mcp[name], engine.runner().toolbox.redact
    written = server.url or shlex.join(server.command)
    with st.form("server", border=False):
        saved = settings.variable(server.api_key_env)
        place, key = _server_fields(redact(written), has_key=bool(saved))
        moves = _ask_about_key(saved, server.url or "", place, key)

        def save() -> None:
            is_same = place == redact(written)
            if not is_same and any(each in place for each in _masks(written)):
                raise InputError("A secret in it is hidden. Type it again in full, or edit planboard.toml.")
            edits.save_mcp_server(engine.workspace(), name, written if is_same else place, key, move_key=moves())

        _save(save, "Connect")


def _masks(written: str) -> set[str]:
    """The words in which a secret is hidden from the browser."""
    return set(engine.runner().toolbox.redact(written).split()) - set(written.split())


def _server_fields(place: str, *, has_key: bool) -> tuple[str, str]:
    place = st.text_input("Command or URL", place, placeholder="my-server --flag, or https://example.com/mcp")
    key = _key_input("Bearer token", _KEEPS if has_key else "Only for a URL that needs one")
    st.caption("A command runs on this machine, with your rights.")
    return place, key


@st.dialog("Save a key")
def add_key() -> None:
    with st.form("key", border=False):
        variable = st.text_input("Variable", placeholder="CRM_TOKEN", help="Your tools read it from os.environ.")
        key = _key_input("Value")
        _save(lambda: edits.save_key(engine.workspace(), variable.strip(), key))
