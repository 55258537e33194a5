"""The question before the first cases of a plan that was pasted or uploaded."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from planboard.plan.exposure import ExposureView
from planboard.plan.model import Document
from planboard.store.plans import PlanStore
from planboard.studio.consent import Consent, NeedsConsent

from .. import engine
from ..widgets import markup, plain
from .suite import Suite


def start(suite: Suite, act: Callable[[Suite], None], others: Sequence[Document] = ()) -> None:
    """`others` are versions of the plan that `act` runs."""
    consent = Consent(PlanStore(engine.workspace()), suite.name, engine.runner().toolbox.catalog())
    documents = [suite.opened.document, *others]
    for document in documents:
        try:
            consent.require(document)
        except NeedsConsent as needed:
            _ask(partial(act, suite), consent, needed.question, document, documents)
            return
    act(suite)


@st.dialog("Allow this plan to send data?", width="medium")
def _ask(
    act: Callable[[], None], consent: Consent, question: ExposureView, asked: Document, documents: list[Document]
) -> None:
    st.write(
        "This plan, or a part of it, was pasted or uploaded. It can send its inputs and whatever it reads to the "
        "places below. You are asked once."
    )
    for title, contacts in (("It reads", question["reads"]), ("It sends to", question["sends"])):
        rows = [(each["what"], ", ".join(each["steps"])) for each in contacts]
        markup.table(title, (title, "Steps"), rows or [("no documents, and no tools of yours", "")])
    with st.container(horizontal=True, horizontal_alignment="right"):
        allows = st.button("Allow and run", type="primary")
        if st.button("Cancel"):
            st.rerun()
    if allows:
        with plain.errors():
            consent.allow(asked, question)
            for document in documents:  # an inner plan may have changed meanwhile
                consent.require(document)
            act()
