"""Worked examples for the prompt. A small model copies their tools, so only those that it is offered may appear."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from ..plan.signature import Parameter, ToolSpec
from ..plan.values import Json, as_text

_MOST = 3
_LOOK_UPS = ("search", "wikipedia", "retrieve")
_SAMPLES: dict[str, Json] = {"integer": 3, "number": 3, "boolean": True, "array": ["red", "blue"], "object": {}}


@dataclass(frozen=True)
class PromptExample:
    task: str
    reply: str


def rewoo_examples(tools: Sequence[ToolSpec]) -> list[PromptExample]:
    has = {tool.name for tool in tools if tool.origin == "built-in"}
    look_up = next((name for name in _LOOK_UPS if name in has), None)
    examples = []
    if look_up:
        examples.append(
            _rewoo(
                "Where was the architect of the Sydney Opera House born?",
                ("Find the architect.", look_up, "architect of the Sydney Opera House"),
                ("Find where that person was born.", look_up, "birthplace of #E1"),
            )
        )
    elif "llm" in has:
        examples.append(
            _rewoo(
                "Write a slogan for a bakery, in French.",
                ("Write the slogan.", "llm", "Write one short slogan for a bakery."),
                ("Translate it.", "llm", "Translate into French: #E1"),
            )
        )
    if "calculator" in has:
        examples += [
            _rewoo(
                "Mia cycles 48 km. Tom cycles 25% further than Mia. How far do they cycle in all?",
                ("Find Tom's distance.", "calculator", "48 * 1.25"),
                ("Add both distances.", "calculator", "48 + #E1"),
            ),
            _rewoo(
                "A hall has 14 rows of 22 seats, and 35 seats are broken. At $9 a seat, what does a full house pay?",
                ("Count all the seats.", "calculator", "14 * 22"),
                ("Take away the broken seats.", "calculator", "#E1 - 35"),
                ("Multiply the seats by the price.", "calculator", "#E2 * 9"),
            ),
        ]
    if not examples:
        args = sample_arguments(tools[0])
        given = json.dumps(args) if len(args) > 1 else "".join(map(as_text, args.values()))
        examples.append(_rewoo(f"Try {tools[0].name} once.", ("Call it with an example.", tools[0].name, given)))
    return examples[:_MOST]


def routed_examples(tools: Sequence[ToolSpec]) -> list[PromptExample]:
    has = {tool.name for tool in tools if tool.origin == "built-in"}
    examples = []
    if "calculator" in has:
        examples.append(
            _routed(
                "An order is 7 lamps at $18. Over $100 it gets 10% off, and otherwise $6 is added. What does it cost?",
                _step("T1", "Add up the order", "calculator", {"expression": "7 * 18"})
                | {"accept": {"gt": 0}, "route": [{"when": {"gt": 100}, "to": "T2"}, {"to": "T3"}]},
                _step("T2", "Take 10% off", "calculator", {"expression": "#T1 * 0.9"}) | {"depends_on": ["T1"]},
                _step("T3", "Add $6", "calculator", {"expression": "#T1 + 6"}) | {"depends_on": ["T1"]},
            )
        )
    if "llm" in has:
        review = "The soup was cold."
        first = (
            _step("T1", "Find the mood", "classify", {"text": review, "labels": ["happy", "unhappy"]})
            if "classify" in has
            else _step("T1", "Find the mood", "llm", {"prompt": f"Reply with one word, happy or unhappy: {review}"})
        )
        examples.append(
            _routed(
                f"Answer this review, with an apology if the guest is unhappy: {review}",
                first | {"route": {"unhappy": "T2", "*": "T3"}},
                _step("T2", "Apologise", "llm", {"prompt": f"Write a short apology for: {review}"})
                | {"depends_on": ["T1"], "accept": {"contains": "sorry"}, "retries": 1},
                _step("T3", "Thank the guest", "llm", {"prompt": f"Write a short thank-you for: {review}"})
                | {"depends_on": ["T1"]},
            )
        )
    only = _step("T1", "Call it with an example", tools[0].name, sample_arguments(tools[0]))
    return examples or [_routed(f"Try {tools[0].name} once.", only)]


def sample_arguments(tool: ToolSpec) -> dict[str, Json]:
    if tool.is_built_in("python"):
        return {"code": "sum(range(10))"}
    return {each.name: _sample(each) for each in tool.parameters if each.required}


def _sample(parameter: Parameter) -> Json:
    choices = parameter.schema.get("enum")
    return choices[0] if choices else _SAMPLES.get(str(parameter.schema.get("type")), f"example {parameter.name}")


def _rewoo(task: str, *steps: tuple[str, str, str]) -> PromptExample:
    lines = [f"Plan: {why}\n#E{number} = {tool}[{given}]" for number, (why, tool, given) in enumerate(steps, 1)]
    return PromptExample(task, "\n".join(lines))


def _step(step_id: str, name: str, tool: str, args: dict[str, Json]) -> dict[str, Json]:
    return {"id": step_id, "name": name, "tool": tool, "args": args}


def _routed(task: str, *steps: dict[str, Json]) -> PromptExample:
    return PromptExample(task, "[\n" + ",\n".join(map(json.dumps, steps)) + "\n]")
