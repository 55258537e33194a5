"""Each tool that a step can call, with its parameters and a form to try it."""

import streamlit as st

from pages.parts import engine
from pages.parts.auth import person
from pages.parts.widgets import markup, plain, words
from planboard.plan.model import Plan, Step
from planboard.plan.signature import Parameter, ToolSpec
from planboard.plan.values import Json, as_text
from planboard.tools.probe import read_others, try_tool

GROUPS = {"workspace": "Your tools", "mcp": "MCP servers", "built-in": "Built in"}
# By what a tool reaches.
ICONS = {"model": "auto_awesome", "search": "search", "network": "language", "person": "person", "plan": "account_tree"}
KINDS = {"string": "text", "integer": "whole number", "boolean": "yes or no", "array": "list", "object": "mapping"}
LONG_TEXTS = ("prompt", "code", "text", "body", "schema", "headers")
SAMPLE = '''def shout(text: str, times: int = 1) -> str:
    """Say a text in capitals.

    Args:
        text: What to say.
    """
    return text.upper() * times'''


def pick(name: str) -> None:
    st.query_params["tool"] = name


def icon_of(tool: ToolSpec) -> str:
    return "power" if tool.origin == "mcp" else ICONS.get(tool.reaches or "", "function")


def tool_list(tools: list[ToolSpec], chosen: ToolSpec) -> None:
    search = st.text_input(
        "Find a tool", placeholder="Find a tool", type="search", live=True, label_visibility="collapsed"
    )
    wanted = search.strip().casefold()
    found = [tool for tool in tools if wanted in " ".join([tool.name, *tool.aliases, tool.description]).casefold()]
    with st.container(gap=None, key="tool-list"):
        for origin, title in GROUPS.items():
            group = [tool for tool in found if tool.origin == origin]
            if group:
                st.html(f'<div class="page-group">{title}</div>')
            for tool in group:
                st.button(
                    plain.label(tool.name),
                    key=f"tool-{tool.name}",
                    icon=f":material/{icon_of(tool)}:",
                    type="secondary" if tool is chosen else "tertiary",
                    width="stretch",
                    on_click=pick,
                    args=(tool.name,),
                )
    if not found:
        st.caption("No tool matches.")


def kind_of(parameter: Parameter) -> str:
    if choices := parameter.schema.get("enum"):
        return " | ".join(map(as_text, choices))
    kind = as_text(parameter.schema.get("type", "any"))
    return KINDS.get(kind, kind)


def parameter_table(tool: ToolSpec) -> None:
    rows = []
    for each in tool.parameters:
        default = "required" if each.required else "optional" if each.default is None else as_text(each.default)
        rows.append((markup.span(each.name, "strong"), kind_of(each), default, each.description))
    if rows:
        markup.table("Parameters", ("Parameter", "Type", "Default", "What it is"), rows)


def field(tool: ToolSpec, parameter: Parameter) -> Json:
    label, key = plain.label(parameter.name), f"try-{tool.name}-{parameter.name}"
    kind = parameter.schema.get("type")
    hint = as_text(parameter.default) if parameter.default is not None else "" if parameter.required else "optional"
    if choices := parameter.schema.get("enum") or ([True, False] if kind == "boolean" else None):
        return st.selectbox(label, choices, index=None, format_func=as_text, placeholder=hint or "Choose", key=key)
    if kind in ("array", "object"):
        hint = '["one", "two"]' if kind == "array" else '{"name": "value"}'
    if parameter.name in LONG_TEXTS or kind == "object":
        return st.text_area(label, placeholder=hint, key=key, height=84)
    return st.text_input(label, placeholder=hint, key=key)


def try_form(tool: ToolSpec) -> None:
    if tool.reaches == "person" or tool.owns_steps:
        st.caption("This tool works only as a step of a running plan.")
        return
    if not person.is_admin():
        st.caption("Only admins can try a tool here.")
        return
    if missing := toolbox.missing_setup(Plan((Step("try", tool.name),))):
        plain.text(missing[0], "warning")
        st.page_link("pages/settings.py", label="Open Settings", icon=":material/settings:")
    with st.form(f"try-{tool.name}"):
        typed = {each.name: field(tool, each) for each in tool.parameters if each.required}
        optional = [each for each in tool.parameters if not each.required]
        for start in range(0, len(optional), 3):
            for column, each in zip(st.columns(min(3, len(optional))), optional[start:], strict=False):
                with column:
                    typed[each.name] = field(tool, each)
        others = st.text_area("Other arguments", placeholder="name = value", height=84) if tool.takes_others else ""
        with st.container(horizontal=True, vertical_alignment="center"):
            asked = st.form_submit_button("Try it", type="primary", icon=":material/play_arrow:")
            st.caption("This is a real call, with all its effects.")
    if not asked:
        return
    with plain.errors(), st.container(key="trial"):
        with st.spinner("Calling…"):
            trial = try_tool(toolbox, tool, read_others(others) | typed)
        if trial.error:
            plain.error(trial.error)
            return
        facts = [f"Done in {words.duration(trial.seconds)}"]
        if usage := trial.usage:
            facts += [f"{words.tokens(usage['input_tokens'])} tokens in, {words.tokens(usage['output_tokens'])} out"]
            facts += [] if usage["cost"] is None else [words.dollars(usage["cost"])]
        plain.text(" · ".join(facts), "caption")
        plain.value(trial.output)


toolbox = engine.runner().toolbox
st.html("""<style>
.st-key-tool-list button { min-height: 2.1rem; padding: 0 0.6rem; border-width: 0; }
.st-key-tool-list button > div { justify-content: flex-start; }
.st-key-tool-list button[kind=secondary] { background: color-mix(in srgb, var(--accent) 16%, transparent); }
.page-group { margin: 0.6rem 0.6rem 0.2rem; font-size: 0.84rem; font-weight: 600; opacity: 0.65; }
</style>""")
with st.container(horizontal=True, vertical_alignment="center"):
    st.header("Tools", anchor=False)
    with st.popover("Add your own", icon=":material/add:"):
        plain.text(f"Save a Python file in {engine.workspace().tools}", "heading")
        st.caption("Each public function and each LangChain tool in it is a tool, and is reloaded when you save.")
        st.code(SAMPLE)
        st.page_link("pages/settings.py", label="Or connect an MCP server in Settings", icon=":material/settings:")
    refresh = person.is_admin() and st.button(
        "Refresh", icon=":material/refresh:", help="Look for changed files, and restart MCP servers"
    )
with st.spinner("Loading tools…"):
    if refresh:
        toolbox.reconnect()
    catalog, faults = toolbox.catalog(), toolbox.faults()
with st.container():
    for fault in faults:
        plain.error(fault)

chosen = catalog.find(st.query_params.get("tool", "")) or catalog.find("calculator")
assert chosen
listing, detail = st.columns([1, 3.4], gap="large")
with listing:
    tool_list(list(catalog), chosen)
with detail:
    with st.container(gap="xxsmall"):
        plain.text(chosen.name, "title")
        if chosen.description:
            st.text(chosen.description)
        if chosen.aliases:
            plain.text(f"Also called {' or '.join(chosen.aliases)}", "caption")
    if chosen.fault:
        plain.error(chosen.fault)
    try_form(chosen)
    parameter_table(chosen)
