"""Texts that are plainly another product's, so that the refusal can name what was pasted."""

import re

from ..plan.problems import Problem
from .dialects.written import blanked

_DIAGRAM = (
    r"(?:(?:flowchart|graph)(?:[ \t]++(?:TB|TD|BT|LR|RL)\b|[ \t]*+$)"
    r"|(?:sequenceDiagram|stateDiagram(?:-v2)?|classDiagram|erDiagram|mindmap|gantt|journey)[ \t]*+$)"
)
_MERMAID = re.compile(rf"(?>(?:\s++|%%[^\n]*+|---\n(?s:.){{0,2000}}?\n---)*){_DIAGRAM}", re.MULTILINE)
_FENCE = re.compile(r"^```(\w*+)[^\n]*+\n(.*?)(?:^```|\Z)", re.MULTILINE | re.DOTALL)
_OWN_STEPS = re.compile(r"""^steps[ \t]*+:|["']steps["']\s*+:|[#＃]E\d++[ \t]*+=""", re.MULTILINE)
_MERMAID_NAME = "a Mermaid diagram"
_SIGNS = {
    _MERMAID_NAME: [rf"^[ \t]*+(?:```mermaid|{_DIAGRAM})"],
    "an n8n workflow": [r'"type"\s*+:\s*+"(?:@n8n/)?n8n-nodes-'],
    "a Dify app": [r"^app:", r"^(?:workflow|model_config|kind):"],
    "a Flowise flow": [r'"nodes"\s*+:', r'"(?:inputAnchors|baseClasses)"\s*+:'],
    "a Langflow flow": [r'"nodes"\s*+:', r'"(?:genericNode|base_classes|last_tested_version)"'],
    "a Node-RED flow": [r'"wires"\s*+:', r'"z"\s*+:'],
    "a Make scenario": [r'"flow"\s*+:', r'"module"\s*+:', r'"mapper"\s*+:'],
    "an AWS Step Functions state machine": [r'\bStartAt"?\s*+:', r'\bStates"?\s*+:'],
    "a GitHub Actions workflow": [r"^jobs:", r"""^["']?on["']?:"""],
    "a Jupyter notebook": [r'"nbformat"\s*+:', r'"cells"\s*+:'],
    "a BPMN diagram": [r"<(?:bpmn2?:)?definitions\b"],
    "a Graphviz diagram": [r"^[ \t]*+(?:strict )?digraph\b[^\n{]*+\{"],
    "a PlantUML diagram": [r"^[ \t]*+@startuml"],
    "LangGraph code": [r"\bStateGraph\(", r"\.add_node\("],
    "a drawing of nodes and edges": [r'"nodes"\s*+:\s*+\[', r'"(?:edges|connections|links)"\s*+:'],
}


def without_diagrams(text: str) -> str:
    """A node such as `search[Find it]` looks like a call, and a chat reply may show a diagram beside its plan."""
    if _MERMAID.match(text):
        return ""
    return _FENCE.sub(
        lambda each: blanked(each[0]) if each[1] == "mermaid" or _MERMAID.match(each[2]) else each[0], text
    )


def foreign_problem(text: str) -> Problem | None:
    """For a text that could not be read as a plan."""
    if _OWN_STEPS.search(text):
        return None
    for name, signs in _SIGNS.items():
        if all(found := [re.search(sign, text, re.MULTILINE) for sign in signs]) and found[0]:
            advice = "Describe the task to the planner, or build its steps on the canvas."
            message = f"This is {name}, which Planboard cannot open as a plan. {advice}"
            return Problem("not-a-plan", message, line=text.count("\n", 0, found[0].start()) + 1)
    return None
