"""Each tool that a step can call, with its parameters and a form to try it, and the editor of the workspace's own."""

import streamlit as st

from pages.parts import engine, tool_files
from pages.parts.auth import person
from pages.parts.widgets import markup, plain, words
from planboard.plan.model import Plan, Step
from planboard.plan.signature import Parameter, ToolSpec
from planboard.plan.values import Json, as_text
from planboard.studio.tools.uses import uses_of
from planboard.tools.probe import read_others, try_tool

GROUPS = {"workspace": "Your tools", "mcp": "MCP servers", "built-in": "Built in"}
# By what a tool reaches.
ICONS = {"model": "auto_awesome", "search": "search", "network": "language", "person": "person", "plan": "account_tree"}
KINDS = {"string": "text", "integer": "whole number", "boolean": "yes or no", "array": "list", "object": "mapping"}
LONG_TEXTS = ("prompt", "code", "text", "body", "schema", "headers")


def pick(name: str) -> None:
    st.query_params.from_dict({"tool": name})


def icon_of(tool: ToolSpec) -> str:
    return "power" if tool.origin == "mcp" else ICONS.get(tool.reaches or "", "function")


def tool_list(tools: list[ToolSpec], chosen: ToolSpec | None) -> None:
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
            if origin == "workspace":
                has_files = tool_files.file_list(wanted)
    if not found and not has_files:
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


def tool_detail(tool: ToolSpec) -> None:
    with st.container(gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            plain.text(tool.name, "title")
            tool_files.edit_button(tool)
        if tool.description:
            st.text(tool.description)
        if tool.aliases:
            plain.text(f"Also called {' or '.join(tool.aliases)}", "caption")
    if tool.fault:
        plain.error(tool.fault)
    try_form(tool)
    parameter_table(tool)
    if tool.origin != "built-in" and (uses := uses_of(toolbox, [tool.name])):
        rows = [(each["plan"], f"#{each['step']} {each['how']} it") for each in uses]
        markup.table("Plans that use it", ("Used in", "How"), rows)


toolbox = engine.runner().toolbox
st.html("""<style>
.st-key-tool-list button { min-height: 2.1rem; padding: 0 0.6rem; border-width: 0; }
.st-key-tool-list button > div { justify-content: flex-start; }
.st-key-tool-list button[kind=secondary] { background: color-mix(in srgb, var(--accent) 16%, transparent); }
.page-group { margin: 0.6rem 0.6rem 0.2rem; font-size: 0.84rem; font-weight: 600; opacity: 0.65; }
</style>""")
with st.container(horizontal=True, vertical_alignment="center"):
    st.header("Tools", anchor=False)
    tool_files.new_tool()
    refresh = person.is_admin() and st.button(
        "Refresh", icon=":material/refresh:", help="Look for changed files, and restart MCP servers"
    )
with st.spinner("Loading tools…"):
    if refresh:
        toolbox.reconnect()
    catalog, faults = toolbox.catalog(), toolbox.faults()
file = tool_files.chosen()
with st.container():
    for fault in faults:
        if not (file and fault.startswith(f"tools/{file} ")):  # the editor shows that one at its line
            plain.error(fault)

chosen = catalog.find(st.query_params.get("tool", "")) or catalog.find("calculator")
assert chosen
listing, detail = st.columns([1, 5 if file else 3.4], gap="medium" if file else "large")
with listing:
    tool_list(list(catalog), None if file else chosen)
with detail:
    if file:
        tool_files.editor(file)
    else:
        tool_detail(chosen)
