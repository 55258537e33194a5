"""The box at the top of the Plans page, which takes a task or a plan's text."""

from pathlib import Path, PurePath

import streamlit as st

from planboard.formats.opening import decode
from planboard.plan import limits
from planboard.planner import usable_tools
from planboard.store.tasks import PastedPlan, PasteStore, TaskStore, TypedTask
from planboard.studio.importing import Imported, import_text

from .. import engine, frame
from ..auth import person
from ..widgets import plain

_STYLES = {False: "ReWOO", True: "Routed"}
_TABS = (":material/auto_awesome: Describe a task", ":material/content_paste: Paste or upload")
_PASTE_HINT = """Plan: Find the total. #E1 = Calculator[12 * 7]
Plan: Halve it. #E2 = Calculator[#E1 / 2]"""
_SEND_AS_TYPED = f"<script>{Path(__file__).with_name('task.js').read_text(encoding='utf-8')}</script>"


def show() -> None:
    if frame.take_arrival():
        _restore()
    with st.container(key="composer", border=True):
        describe, paste = st.tabs(_TABS, default=st.session_state.get("composer-tab"))
        with describe:
            _task()
        with paste:
            _paste()
    st.html(_SEND_AS_TYPED, unsafe_allow_javascript=True)


@st.fragment
def _task() -> None:
    toolbox = engine.runner().toolbox
    models, usable = toolbox.model_names(), [tool.name for tool in usable_tools(toolbox)]
    tasks = TaskStore(engine.workspace(), person.name())
    task = st.text_area(
        "Task",
        key="task",
        placeholder="What is the home town of the 2024 men's Australian Open winner?",
        label_visibility="collapsed",
        height=76,
        persist_state="session",
    )
    st.session_state.setdefault("routed", False)
    with st.container(horizontal=True, vertical_alignment="center"):
        routed = st.segmented_control(
            "Kind of plan",
            list(_STYLES),
            format_func=_STYLES.__getitem__,
            required=True,
            key="routed",
            label_visibility="collapsed",
            size="large",
            persist_state="session",
        )
        tools = st.multiselect(
            "Tools that the plan may use",
            usable,
            key="planner-tools",
            placeholder="All tools",
            label_visibility="collapsed",
            persist_state="session",
        )
        model = None
        if models:
            model = st.selectbox(
                "Model", models, key="planner-model", label_visibility="collapsed", width=160, persist_state="session"
            )
        pressed = st.button("Make a plan", type="primary", icon=":material/arrow_forward:", icon_position="right")
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.caption(
            "Steps with branches and checks. You review the plan before it runs."
            if routed
            else "Steps that gather evidence, then one answer. You review the plan before it runs.",
            width="content",
        )
        if not models:
            st.page_link("pages/settings.py", label="Add a model to plan with", icon=":material/key:")
    typed = TypedTask(task, bool(routed), tools or None, model)
    if st.session_state.setdefault("task-kept", typed) != typed:
        st.session_state["task-kept"] = typed
        tasks.keep(typed)
    if not pressed:
        return
    if not task.strip():
        plain.text("Type a task first.", "warning")
    elif not models:
        plain.text("No model is set up to write the plan. Add one in Settings; your task stays here.", "warning")
    else:
        st.session_state["planning"] = {"task": task.strip(), "routed": routed, "tools": tools or None, "model": model}
        frame.open_studio()


def _restore() -> None:
    toolbox, state = engine.runner().toolbox, st.session_state
    if (kept := TaskStore(engine.workspace(), person.name()).read()).text:
        usable = [tool.name for tool in usable_tools(toolbox)]
        state.update({"task": kept.text, "routed": kept.routed})
        state["planner-tools"] = [name for name in kept.tools or () if name in usable]
        if kept.model in toolbox.model_names():
            state["planner-model"] = kept.model
    if (pasted := PasteStore(engine.workspace(), person.name()).read()).text:
        state.update({"pasted": pasted.text, "pasted-task": pasted.task})
    state["composer-tab"] = _TABS[bool(pasted.text and not kept.text)]


@st.fragment
def _paste() -> None:
    text = st.text_area(
        "Plan text",
        key="pasted",
        placeholder=_PASTE_HINT,
        label_visibility="collapsed",
        height=150,
        persist_state="session",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        task = st.text_input(
            "Task to answer",
            key="pasted-task",
            placeholder="For ReWOO text: the task that it answers (optional)",
            live=True,
            label_visibility="collapsed",
            persist_state="session",
        )
        pressed = st.button("Open the plan", type="primary", icon=":material/arrow_forward:", icon_position="right")
    file = st.file_uploader(
        "Or upload a file: a plan in YAML or JSON, routed JSON, ReWOO or LLMCompiler text",
        key="uploaded",
        max_upload_size=limits.FILE_BYTES // 1_000_000,
        on_change=lambda: st.session_state.update(upload_is_new=True),
    )
    pastes, pasted = PasteStore(engine.workspace(), person.name()), PastedPlan(text, task)
    if st.session_state.setdefault("pasted-kept", PastedPlan()) != pasted:
        st.session_state["pasted-kept"] = pasted
        if not engine.runner().toolbox.catalog().secrets_in([text, task]):
            pastes.keep(pasted)
    with plain.errors():
        if pressed:
            imported = import_text(engine.runner(), text, task=task, author=person.name())
            pastes.drop(pasted)
            _open(imported)
        elif st.session_state.pop("upload_is_new", False) and file:
            text, name = decode(file.getvalue()), PurePath(file.name).stem
            _open(import_text(engine.runner(), text, name=name, task=task, author=person.name()))


def _open(imported: Imported) -> None:
    if imported.remarks:
        _remarks(imported)
    else:
        frame.open_studio(plan=imported.name)


@st.dialog("Check how the text was read", width="medium", on_dismiss="rerun")
def _remarks(imported: Imported) -> None:
    plain.text(f'The plan is saved as "{imported.name}". Your text is its first version.', "caption")
    with st.container(height=320 if len(imported.remarks) > 4 else "content", border=False):
        for problem in imported.remarks[:100]:
            plain.text(f"Line {problem.line}: {problem.message}", problem.severity)
    if st.button("Open in the Studio", type="primary"):
        frame.open_studio(plan=imported.name)
