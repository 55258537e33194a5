"""A plan as a LangGraph project: every file of the folder, by its path."""

import json

from ...plan.errors import InputError, StorageError
from ...plan.model import Document
from ...plan.values import Json
from ...store.settings import load_settings
from ...store.workspace import SETTINGS_FILE
from ...tools.toolbox import Toolbox
from . import workspace_files
from .graph_py import write_graph
from .literals import LINE_LENGTH
from .readme import write_readme
from .shipping import engine_source, requirements
from .survey import MAIN, Survey
from .toolkit_py import write_toolkit

_RUFF = f"""line-length = {LINE_LENGTH}
extend-exclude = ["tools/*"] # they are as you wrote them

[lint]
select = ["B", "E4", "E7", "E9", "F", "I", "UP", "W"]
ignore = ["E741"] # a step may be named l or O
"""


def graph_source(document: Document, toolbox: Toolbox, name: str = "") -> str:
    """graph.py alone."""
    survey = Survey(document, toolbox.workspace, toolbox.catalog(), name)
    return write_graph(survey.modules[MAIN].structure, survey.package, survey.toolkit, survey.modules[MAIN].inner)


def project_files(document: Document, toolbox: Toolbox, name: str = "") -> dict[str, bytes]:
    """`name` is that of the plan's file, for a plan that has none of its own."""
    workspace = toolbox.workspace
    survey, settings = Survey(document, workspace, toolbox.catalog(), name), load_settings(workspace.root)
    package = survey.package
    try:
        tools, tools_need = workspace_files.tool_files(survey, workspace, package)
        docs = workspace_files.docs(survey, workspace)
    except OSError as error:
        raise StorageError(f"{error.filename} cannot be read: {error.strerror}.") from error
    tables = workspace_files.settings_tables(survey, workspace)
    variables = workspace_files.variable_names(survey, settings, tables, b"".join(tools.values()))
    described: dict[str, Json] = {"dependencies": ["."], "graphs": {survey.title: "./graph.py:graph"}}
    texts = {
        f"{name}.py": write_graph(each.structure, package, survey.toolkit, each.inner)
        for name, each in survey.modules.items()
    }
    texts |= {f"{survey.toolkit}.py": write_toolkit(survey)} if survey.toolkit else {}
    shipped, engine_needs = engine_source(package, texts.values(), has_schemas="schema" in survey.tests)
    texts |= {SETTINGS_FILE: workspace_files.settings_text(tables)} if tables else {}
    if variables:
        described["env"] = ".env"  # the shipped code reads it anyway, but a deployment takes its variables from here
        texts[".env.example"] = "# Copy this file to .env, and fill it in.\n" + "=\n".join([*variables, ""])
    texts |= {
        "requirements.txt": requirements(engine_needs | tools_need),
        "langgraph.json": json.dumps(described, indent=2) + "\n",
        ".gitignore": ".env\n.planboard/\n.langgraph_api/\n__pycache__/\n",
        "ruff.toml": _RUFF,
    }
    texts["README.md"] = write_readme(survey, variables, [*texts, *tools, *docs])
    files = {name: text.encode() for name, text in texts.items()} | tools | docs
    _refuse_secrets({"The plan": json.dumps(document, ensure_ascii=False).encode(errors="replace"), **files}, toolbox)
    return files | {f"{package}/{name}": text.encode() for name, text in shipped.items()}


def _refuse_secrets(files: dict[str, bytes], toolbox: Toolbox) -> None:
    for name, data in files.items():
        if toolbox.redact(text := data.decode(errors="replace")) != text:
            raise InputError(f"{name} holds one of the workspace's keys, so nothing is exported. Keep keys in .env.")
