"""The cards of the Plans page: the examples, and the workspace's own plans."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial

import streamlit as st

from planboard import examples
from planboard.formats import planfile
from planboard.plan.errors import PlanboardError
from planboard.plan.model import Plan
from planboard.plan.read import read_plan
from planboard.plan.signature import Catalog
from planboard.plan.structure import Structure
from planboard.store.plan_list import ListedPlan
from planboard.store.plans import Deleted, PlanStore
from planboard.studio import plan_files

from .. import engine, frame
from ..auth import person
from ..widgets import plain, words
from . import thumbnail

_PER_PAGE = 8


@cache
def _example_plan(text: str) -> Plan:
    return read_plan(planfile.read(text).document)[0]


def _structure(plan: Plan) -> Structure:
    """A copy of the catalog loads none of the user's graphs, which a thumbnail does not need."""
    return Structure(plan, Catalog(engine.runner().toolbox.catalog()))


def matches(listed: ListedPlan, search: str) -> bool:
    """Whether the text is in the plan's title or in its file's name."""
    wanted = search.strip().casefold()
    with suppress(PlanboardError):  # it has no title
        return wanted in listed.name.casefold() or wanted in listed.plan.name.casefold()
    return False


def _face(key: str, title: str, summary: str, structure: Structure | None, file: str = "") -> bool:
    """The top of a card. The style sheet stretches its button over the whole card."""
    st.html(thumbnail.thumbnail(structure))
    opened = st.button(plain.label(title), key=f"open-{key}", type="tertiary", wrap=False)
    if file:
        plain.text(file, "file")
    plain.text(summary, "summary")
    return opened


def example_cards(*, only_ready: bool) -> None:
    structures = {name: _structure(_example_plan(example.text)) for name, example in examples.EXAMPLES.items()}
    ready = {name for name, each in structures.items() if not engine.runner().toolbox.missing_setup(each.plan)}
    shown = [each for each in examples.EXAMPLES.values() if each.name in ready or not only_ready]
    for heading in examples.Heading:
        if listed := [each for each in shown if each.heading is heading]:
            st.markdown(f"###### :gray[{heading}]", anchors=False)
            with st.grid(4, min_column_width=230):
                for example in listed:
                    _example_card(example, structures[example.name], is_ready=example.name in ready)


def _example_card(example: examples.Example, structure: Structure, *, is_ready: bool) -> None:
    with st.container(key=f"card-example-{example.name}", border=True, height="stretch", gap="xsmall"):
        opened = _face(f"example-{example.name}", structure.plan.name, structure.plan.description, structure)
        with st.container(horizontal=True, gap="xsmall", key=f"foot-{example.name}"):
            st.badge(example.shows, color="gray")
            if is_ready:
                st.badge("Ready to run", icon=":material/check:", color="green")
            else:
                st.badge("Needs set-up", icon=":material/key:", color="orange")
    if opened:
        frame.open_studio(plan=examples.install(engine.workspace(), example.name, person.name()))


def own_cards(store: PlanStore, plans: list[ListedPlan]) -> None:
    """A page of them. Only the plans on that page are read."""
    grid = st.grid(4, min_column_width=230)
    for listed in frame.paged(plans, _PER_PAGE, "plans-page"):
        key = listed.name.encode(errors="replace").hex()  # keys become class names
        with grid.container(key=f"card-{key}", border=True, height="stretch", gap="xsmall"):
            _own_card(store, listed, key)


def _own_card(store: PlanStore, listed: ListedPlan, key: str) -> None:
    name = listed.name
    title, structure, about = name, None, "Cannot be read"
    try:
        structure = _structure(listed.plan)
        title, summary = structure.plan.name.strip() or name, structure.plan.description
        about = f"{words.count(len(structure.steps), 'step')} · {words.moment(listed.modified)}"
    except PlanboardError as error:
        summary = str(error)
    if _face(key, title, summary, structure, file=store.path(name).name * (title != name)):
        frame.open_studio(plan=name)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"foot-{key}"):
        st.caption(about)
        with st.popover("More", type="tertiary", size="small", key=f"menu-{key}-{st.session_state.get('changes')}"):
            _menu(store, name, key)


def _menu(store: PlanStore, name: str, key: str) -> None:
    with st.container(gap=None, key=f"items-{key}"):
        if st.button("Rename", key=f"rename-{key}", icon=":material/edit:", type="tertiary"):
            _change(lambda: st.session_state.update(renaming=name))
        if st.button("Duplicate", key=f"duplicate-{key}", icon=":material/content_copy:", type="tertiary"):
            _change(lambda: store.duplicate(name))
        st.download_button(
            "Download",
            store.path(name).read_bytes,
            file_name=store.path(name).name,
            key=f"download-{key}",
            icon=":material/download:",
            type="tertiary",
            on_click="ignore",
        )
        if st.button("Delete", key=f"delete-{key}", icon=":material/delete:", type="tertiary"):
            if notice := plan_files.callers_notice(store, engine.runner().toolbox.catalog(), name):
                _change(lambda: st.session_state.update(deleting=(name, notice)))
            else:
                _delete(store, name)


def _change(action: Callable[[], object]) -> None:
    """Draw the page again after the action, with its menus closed: their keys hold the count of changes."""
    with plain.errors():
        action()
        st.session_state["changes"] = st.session_state.get("changes", 0) + 1
        st.rerun()


def _delete(store: PlanStore, name: str) -> None:
    with plain.errors():
        _change(lambda: st.session_state.update(just_deleted=plan_files.delete_plan(engine.runner(), store, name)))


@st.dialog("Other plans call this one")
def delete_dialog(store: PlanStore, name: str, notice: str) -> None:
    plain.text(notice, "warning")
    with st.container(horizontal=True, horizontal_alignment="right"):
        if st.button("Cancel"):
            st.rerun()
        if st.button("Delete anyway", type="primary"):
            _delete(store, name)


@st.dialog("Rename the file")
def rename_dialog(store: PlanStore, name: str) -> None:
    with st.form("rename", border=False):
        wanted = st.text_input("New name", name)
        st.caption("Its runs and the plans that call it follow. Programs that call the server need the new name.")
        if st.form_submit_button("Rename", type="primary"):
            _change(lambda: plan_files.rename_plan(engine.runner(), store, name, wanted))


def undo_notice(store: PlanStore, deleted: Deleted) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        plain.text(f'"{deleted.name}" was deleted.', "info")
        if st.button("Undo", icon=":material/undo:"):
            _change(lambda: plan_files.bring_back_plan(engine.runner(), store, deleted.id))


def deleted_menu(store: PlanStore, deleted: list[Deleted]) -> None:
    with st.popover("Deleted", icon=":material/delete:", key=f"bin-{st.session_state.get('changes')}"):
        for each in frame.paged(deleted, _PER_PAGE, "deleted-page"):
            with st.container(horizontal=True, vertical_alignment="center", width=420):
                plain.text(f"{each.name} · {words.moment(each.time)}", "caption")
                if st.button("Bring back", key=f"back-{each.id}", size="small"):
                    _change(partial(plan_files.bring_back_plan, engine.runner(), store, each.id))
