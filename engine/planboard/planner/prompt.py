"""What the model is told. It writes text, because not every provider can be held to a schema."""

import json
from collections.abc import Sequence

from ..plan.problems import Problem
from ..plan.signature import Parameter, ToolSpec
from .examples import rewoo_examples, routed_examples

Messages = list[dict[str, str]]

_REWOO = """\
You plan how to solve a task with tools. Write each step as two lines:
Plan: what the step is for
#E1 = tool[input]
Number the steps #E1, #E2 and so on. An input may use the result of an earlier step by its number, and the task's \
whole text as #task. Write only the steps, as few as are needed, in the language of the task. \
Give no results and no answer: they come later."""

_ROUTED = """\
You plan how to solve a task with tools. Reply with a JSON list of steps and nothing else. A step has:
"id": T1, T2 and so on.
"name": what it is for, in the language of the task.
"tool" and "args": its arguments by name. "#T1" stands for the result of T1, and "#task" for the task's whole text.
"depends_on": the steps that must be done first.
"route", if its result decides what comes next: from each result to the next step or END, with "*" for any other. \
Or a list of {"when": condition, "to": step}, the last with no "when".
"accept", if its result should be checked: a condition, with "retries" for further tries.
A condition has "equals", "contains", "lt", "gt", or "judge" with a sentence that must be true.
The result of the last step that runs is the answer."""

_DESCRIPTION_LENGTH = 300
_PROBLEMS_TOLD = 8


def opening(task: str, tools: Sequence[ToolSpec], *, routed: bool) -> Messages:
    messages = [{"role": "system", "content": f"{_ROUTED if routed else _REWOO}\n\n{on_offer(tools, routed=routed)}"}]
    # As turns of the conversation, so that the model ends its own turn and does not go on to invent a task.
    for example in (routed_examples if routed else rewoo_examples)(tools):
        messages += [_task(example.task), {"role": "assistant", "content": example.reply}]
    return [*messages, _task(task)]


def on_offer(tools: Sequence[ToolSpec], *, routed: bool = False) -> str:
    return "\n".join(["Use only these tools:", *(_describe(tool, routed=routed) for tool in tools)])


def correction(reply: str, problems: Sequence[Problem], task: str) -> Messages:
    listed = "\n".join(f"- {each.message}" for each in problems[:_PROBLEMS_TOLD])
    asked = f"That plan cannot run:\n{listed}\nWrite the whole plan again, in the same form.\n\nTask: {task}"
    return [{"role": "assistant", "content": reply or "(nothing)"}, {"role": "user", "content": asked}]


def _task(task: str) -> dict[str, str]:
    return {"role": "user", "content": f"Task: {task}"}


def _describe(tool: ToolSpec, *, routed: bool) -> str:
    # A built-in's optional parameters only lead a model astray. Those of a workspace's tool may be its whole point.
    shown = [each for each in tool.parameters if each.required or tool.origin != "built-in"]
    if routed or len(shown) > 1 or (shown and shown[0] is not tool.parameters[0]):
        given = "{" + ", ".join(f'"{each.name}": {_kind(each)}' for each in shown) + "}"
    else:
        given = shown[0].name if shown else ""
    about = " ".join(tool.description.split())[:_DESCRIPTION_LENGTH]
    if tool.is_built_in("python") and not routed:
        about = "Run Python, with no files or network, and give its last expression."
    elif tool.is_built_in("llm"):
        about = "Ask a language model. It sees only this prompt, so put in the results that it needs."
    elif tool.is_built_in("calculator"):
        about += " It takes no words."
    elif tool.origin != "built-in":
        about += "".join(
            f" {each.name}: {each.description[:_DESCRIPTION_LENGTH]}" for each in shown if each.description
        )
    call = f"{tool.name} {given}" if routed else f"{tool.name}[{given}]"
    return f"{call}: {about.strip()}" if about else call


def _kind(parameter: Parameter) -> str:
    choices = parameter.schema.get("enum")
    kind = " or ".join(map(json.dumps, choices[:20])) if choices else parameter.schema.get("type", "any")
    return str(kind) if parameter.required else f"optional {kind}"
