"""The README of an exported folder."""

import re

from ..lines import one_line
from .graph_py import waits_for_person
from .literals import formatted, literal
from .one_path import one_path
from .survey import MAIN, Survey

_FILES = {
    "tools/": "your own tools: each public function is one",
    "docs/": "what `retrieve` searches and `read` reads",
    "planboard.toml": "the models and services that the tools call",
}
_PEOPLE = """
## Approvals and questions

The graph stops with `interrupt` where it needs a person, and going on takes a checkpointer. `langgraph dev` brings its
own. Anywhere else, add one:

```python
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from graph import builder

graph = builder.compile(checkpointer=InMemorySaver())
config = {{"configurable": {{"thread_id": "1"}}}}
state = graph.invoke({inputs}, config)
while "__interrupt__" in state:
    waiting = state["__interrupt__"][0]
    reply = input(f"{{waiting.value}}\\n> ")
    if waiting.value["kind"] == "approve":
        reply = reply == "yes"
    state = graph.invoke(Command(resume={{waiting.id: reply}}), config)
print(state["result"])
```

An approval takes `True`, `False`, or `{{"approve": True, "args": {{...}}}}` to correct the arguments.
"""
_CHAT = """
## Conversations

With a checkpointer, each `thread_id` is a conversation and each call on it a turn. A turn gets the earlier ones as
`history`, and an input that is left out keeps its value. With none, pass `history` yourself.

```python
from langgraph.checkpoint.memory import InMemorySaver

from graph import builder

graph = builder.compile(checkpointer=InMemorySaver())
config = {{"configurable": {{"thread_id": "ada"}}}}
graph.invoke({inputs}, config)
```
"""
_FILE_INPUTS = """
Give a file as a `pathlib.Path`, as bytes or as `(name, bytes)`. `graph.read_file(value)` gives a file value's bytes."""
_ONE_PATH = (
    """One step runs at a time, and the edges decide which. A step that fails with no `on_error` raises `StepError`."""
)
_PARALLEL = """Paths run side by side. A LangGraph join fires only once every node before it has run, so a node may be
reached and skip its step: `routed_from` and `needs` in its decorator say when it runs. After a failure with no
`on_error`, the other paths finish, and then the last node raises `StepError`."""


def write_readme(survey: Survey, variables: list[str], files: list[str]) -> str:
    main = survey.modules[MAIN]
    plan = main.structure.plan
    inputs = formatted(literal({name: "..." for name, default in plan.inputs.items() if default is None})).strip()
    call = formatted(f"from graph import graph\n\nprint(graph.invoke({inputs}))")
    has_files = any(each.takes_files for each in plan.form.values())
    keys = "cp .env.example .env    # and fill it in\n" if variables else ""
    rows = {"graph.py": "the state, a node for each step, and the edges"}
    rows |= {f"{name}.py": "a plan that a step runs" for name in survey.modules if name != MAIN}
    rows |= {name: said for name, said in _FILES.items() if any(each.startswith(name) for each in files)}
    rows |= {f"{survey.toolkit}.py": "the tools and services that the steps may use"} if survey.toolkit else {}
    rows[f"{survey.package}/"] = "the source that those files import, with `GraphStep` in `nodes/step.py`"
    table = "".join(f"| `{name}` | {said} |\n" for name, said in rows.items())
    fills = "`tools.call`" if survey.toolkit else "`step.give`"
    people = _PEOPLE.format(inputs=inputs) if waits_for_person(main.structure) else ""
    takes = ", ".join(f"`{name}`" for name in plan.inputs) or "no input"
    return f"""# {_as_text(plan.name) or "A plan"}

{_as_text(plan.description) or "A plan as a LangGraph graph."}

Exported from Planboard, and runs without it on Python 3.11 or later.

```sh
pip install -r requirements.txt
{keys}```

```python
{call}```

It takes {takes}, and gives `result`.{_FILE_INPUTS * has_files}
`ainvoke` and `stream` work too, and `stream_mode="custom"` gives a model's text as it arrives.
For LangGraph Studio, run `pip install "langgraph-cli[inmem]"` and then `langgraph dev`.
{people}{_CHAT.format(inputs=inputs) if plan.chat else ""}
## Changing it

| file | holds |
|---|---|
{table}
In a node, {fills} fills in each `#name` with an input or a step's output. `step.state` is the
state, whose `"run.log"` says how each step ended. A node may do anything else: set `step.output`, or fail by raising
`StepError` from `{survey.package}.nodes`.

- A new step needs a decorated function, a field in `State`, an `add_node` and its edges.
- `step.to` only names the route, so each of its targets needs an edge too.
- What the plan did not use is not here. To get another built-in tool, add it to the plan and export again.
- The graph is traced only if `planboard.toml` has `tracing = true`, whatever LangSmith's variables say.
- Where a message speaks of Settings, it means `planboard.toml` and `.env` in this folder.

{_ONE_PATH if one_path(main.structure) else _PARALLEL}
"""


def _as_text(text: str) -> str:
    """Text that Markdown makes no link, image, heading or HTML of."""
    return re.sub(r"[\\`*_\[\]<>#|~&]", r"\\\g<0>", one_line(text))
