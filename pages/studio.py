"""The Studio: edit a plan, run it and watch it."""

import streamlit as st

from pages.parts import engine, frame
from pages.parts.auth import person
from pages.parts.widgets import component, plain
from planboard.plan.errors import PlanboardError
from planboard.studio.exchange import Mailbox
from planboard.studio.opening import open_address
from planboard.studio.planning import plan_task
from planboard.studio.state import Studio


# After a lost connection, Streamlit runs an idle page again only if it has a timer. Until then the new session knows
# no such fragment, and drops the Studio's mail.
@st.fragment(run_every=3600)
def show(exchange: Mailbox) -> None:
    with plain.errors():
        component.studio(exchange.answer(component.studio_mail()))
    while exchange.studio.storage_errors:
        st.toast(plain.label(exchange.studio.storage_errors.pop()), duration="infinite")
    if st.query_params.to_dict() != exchange.studio.address:
        st.query_params.from_dict(exchange.studio.address)


if "studio" not in st.session_state:
    st.session_state["studio"] = Mailbox(Studio(engine.workspace(), person.name(), person.is_admin))
exchange: Mailbox = st.session_state["studio"]

try:
    if request := st.session_state.pop("planning", None):
        plan_task(exchange.studio, **request)
    else:
        open_address(exchange.studio, st.query_params.to_dict())
except PlanboardError as error:
    plain.error(str(error))
    st.page_link("pages/plans.py", label="See all plans", icon=":material/arrow_back:")
else:
    frame.fill_window()
    show(exchange)
