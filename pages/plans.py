"""The front door: start from a task, a pasted plan, an example or one of the workspace's plans."""

import os

import streamlit as st

from pages.parts import engine, frame
from pages.parts.auth import person
from pages.parts.plans import cards, composer
from pages.parts.widgets import plain
from planboard.store.plan_list import ListedPlan
from planboard.store.plans import PlanStore
from planboard.store.site import FIRST_PLAN

SEARCH_FROM = 5


def new_plan_button(store: PlanStore) -> None:
    if st.button("New empty plan", icon=":material/add:"):
        frame.open_studio(plan=store.create("Untitled").name)


def own_plans(store: PlanStore, plans: list[ListedPlan]) -> None:
    deleted = store.deleted()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Your plans", anchor=False)
        search = ""
        if len(plans) >= SEARCH_FROM:
            search = st.text_input(
                "Find a plan",
                placeholder="Find a plan",
                type="search",
                live=True,
                label_visibility="collapsed",
                width=220,
            )
        if deleted:
            cards.deleted_menu(store, deleted)
        new_plan_button(store)
    if (last := st.session_state.get("just_deleted")) and any(each.id == last.id for each in deleted):
        cards.undo_notice(store, last)
    if renaming := st.session_state.pop("renaming", None):
        cards.rename_dialog(store, renaming)
    elif deleting := st.session_state.pop("deleting", None):
        cards.delete_dialog(store, *deleting)
    found = [plan for plan in plans if cards.matches(plan, search)]
    if found:
        cards.own_cards(store, sorted(found, key=lambda plan: -plan.modified))
    else:
        st.caption("No plan has that in its title or file name." if plans else "No plans yet.")


if first := os.environ.pop(FIRST_PLAN, None):
    frame.open_studio(plan=first)

store = PlanStore(engine.workspace(), person.name())
plans = store.listed()
newcomer = not plans and not store.deleted()

with st.container(key="hero", horizontal_alignment="center", gap=None):
    st.title("See your agent think, one step at a time", anchor=False, text_alignment="center")
    st.caption("Build a plan as a graph, watch it run, and find out why it took that route.", text_alignment="center")
    composer.show()

with st.container():
    for fault in engine.runner().toolbox.faults():
        plain.error(fault)
    if not newcomer:
        own_plans(store, plans)
with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("Start from an example", anchor=False)
    only_ready = st.toggle("Only those ready to run")
    if newcomer:
        new_plan_button(store)
cards.example_cards(only_ready=only_ready)
