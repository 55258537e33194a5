"""The JSON Schema of plan files, for editors. `python -m planboard.plan.schema` prints it."""

import json

from . import limits
from .chat import USUAL_CHARACTERS, USUAL_TURNS
from .conditions import COMPARISONS
from .form import INPUT_TYPES
from .model import DEFAULT_TIMEOUT, END, ERROR, FORMAT, ITEM, UNCONNECTED
from .read_chat import MOST
from .values import Json

_TEXT = ["string", "number", "boolean"]


def plan_schema() -> dict[str, Json]:
    """It covers shapes. References, tools and routes are the check's."""
    plan = _mapping(
        format={"const": FORMAT, "description": "The version of the plan format."},
        name=_optional(_TEXT, "The plan's title."),
        description=_optional(_TEXT, "What the plan is for."),
        inputs=_optional(["object"], "Each input's default. null means required.", propertyNames=_ref("name")),
        form=_optional(["object"], "For an input: what it takes, and how to ask.", additionalProperties=_field()),
        chat=_chat(),
        steps={"type": "array", "items": _ref("step"), "maxItems": limits.STEPS, "description": "In any order."},
        result={
            "description": 'What a run gives, such as "#E4". Without it, the output of the step that ends the run.'
        },
        layout=_layout(),
    )
    name = {
        "type": "string",
        "pattern": "^[A-Za-z_\\u0080-\\uffff][A-Za-z0-9_\\u0080-\\uffff]*$",
        "maxLength": limits.NAME_LENGTH,
        "not": {"const": END},
    }
    target = {"type": ["string", "array"], "items": {"type": "string"}}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Planboard plan",
        **plan,
        "required": ["steps"],
        "definitions": {"name": name, "target": target, "step": _step(), "rule": _rule(), "condition": _condition()},
    }


def _field() -> dict[str, Json]:
    return _mapping(
        type={"enum": [*INPUT_TYPES, None], "description": "Without it, the type of the input's default."},
        choices=_optional(["array"], "The only values that it takes.", items={"type": _TEXT}, minItems=1),
        label=_optional(_TEXT, "Stands in place of its name."),
        help=_optional(_TEXT, "A line under its control."),
    ) | {"type": ["object", "null"]}


def _chat() -> dict[str, Json]:
    def most(key: str, usual: int) -> dict[str, Json]:
        return _optional(["integer"], f'The most {key} in "#history".', minimum=1, maximum=MOST[key], default=usual)

    return _mapping(
        input={"type": "string", "description": "The input that takes each message."},
        keep=_optional(
            ["string", "array"], "Names that start each turn with their last value.", items={"type": "string"}
        ),
        turns=most("turns", USUAL_TURNS),
        characters=most("characters", USUAL_CHARACTERS),
    ) | _optional(["string", "object"], "Makes a conversation: the input that takes each message.", required=["input"])


def _step() -> dict[str, Json]:
    routes = [
        _ref("target"),
        {"type": ["object", "null"], "additionalProperties": _ref("target")},
        {"type": "array", "items": _ref("rule")},
    ]
    back = {key: value for key, value in _rule()["properties"].items() if key != "when"}
    handler = {"anyOf": [{"type": "string"}, _mapping(**back) | {"required": ["to"]}]}
    ids = {"items": {"type": "string"}}
    return _mapping(
        id={
            "allOf": [_ref("name"), {"not": {"enum": [ITEM, ERROR]}}],
            "description": 'Unique in the plan. Other steps read the output as "#id".',
        },
        name=_optional(_TEXT, "The card's title."),
        description=_optional(_TEXT, "Why the step is there."),
        output=_optional(_TEXT, "What the step should yield, in words."),
        tool={"type": "string", "minLength": 1, "description": "A tool's name or alias, in any letter case."},
        args={"description": 'A mapping by name, a list by position, or the first argument. Quote references: "#E1".'},
        for_each=_optional(["string"], 'A reference to a list. The tool runs once for each "#item".'),
        item_errors={
            "enum": ["fail", "skip", "blank", None],
            "description": "What a failed item of for_each does: fail the step, be left out, or give null.",
        },
        depends_on=_optional(["string", "array"], "Steps to wait for, besides those that it refers to.", **ids),
        join={"enum": ["all", "any", None], "description": "any: run if just one of the steps that it needs is done."},
        save_as={"anyOf": [_ref("name"), {"type": "null"}], "description": "A second name for the output."},
        steps={"type": "array", "items": _ref("step"), "description": "In place of tool and args: a group's steps."},
        result={"description": "What a group gives. Without it, the output of the step that ends the group."},
        accept=_ref("condition", "A condition on the output. A miss fails the attempt."),
        retries=_optional(["integer"], "Further attempts after a failure.", minimum=0, maximum=limits.RETRIES),
        timeout=_optional(["number"], "Seconds for each attempt.", exclusiveMinimum=0, default=DEFAULT_TIMEOUT),
        approve=_optional(["boolean"], "Wait for a person, who sees the filled-in arguments."),
        route={"anyOf": routes, "description": 'A target, a mapping of output to target ("*": the rest), or rules.'},
        on_error={
            "anyOf": [handler, {"type": ["array", "null"], "items": handler}],
            "description": 'Where to go after a failure. There "#error" is the message. With repeat, it leads back.',
        },
        disabled={
            "enum": [True, False, UNCONNECTED, None],
            "description": "true: the step is skipped. The Studio writes unconnected when an edit cuts a branch off.",
        },
        unfinished=_optional(["string"], "Why the step cannot run as it was pasted or planned. It is an error."),
        layout=_layout(),
    ) | {"required": ["id"], "oneOf": [{"required": ["tool"]}, {"required": ["steps"]}]}


def _layout() -> dict[str, Json]:
    return _optional(
        ["object"],
        "Each card's [x, y] on the canvas. It never affects a run.",
        additionalProperties={"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2},
    )


def _rule() -> dict[str, Json]:
    return _mapping(
        when=_ref("condition", "Without it, the rule always holds."),
        to=_ref("target", "A step's id, END, or a list of ids."),
        repeat=_optional(["integer"], "Leads back, at most this many times.", minimum=1, maximum=limits.REPEATS),
    ) | {"required": ["to"]}


def _condition() -> dict[str, Json]:
    signs = dict(zip(COMPARISONS, ("less than", "at most", "more than", "at least"), strict=True))
    tests = _mapping(
        of={"type": "string", "description": "A reference to test in place of the output."},
        equals={"description": "Equal as text without the white space around it, or as numbers."},
        contains={"description": "The text has it, in any letter case, or the list has the item."},
        matches={"type": _TEXT, "description": "The regular expression is found."},
        empty={
            "type": "boolean",
            "description": "It is null, a missing field, blank text, or an empty list or mapping.",
        },
        **{key: {"type": ["number", "string"], "description": f"A number {sign} this."} for key, sign in signs.items()},
        schema={"type": ["object", "boolean", "string"], "description": "It fits this JSON Schema."},
        python={"type": "string", "description": "An expression over `value`, or a lambda. It runs in the sandbox."},
        tool={"type": "string", "description": "This tool, given the value, returns true."},
        judge={"type": "string", "description": "The model says that this sentence is true of it."},
        **{"not": _ref("condition", "The inner condition does not hold.")},
        any={"type": "array", "items": _ref("condition"), "minItems": 1, "description": "One of these holds."},
    )
    return tests | {"type": ["object", "array", "null", *_TEXT], "minProperties": 1}


def _mapping(**properties: Json) -> dict[str, Json]:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _optional(types: list[str], description: str, **more: Json) -> dict[str, Json]:
    return {"type": [*types, "null"], "description": description, **more}


def _ref(name: str, description: str = "") -> dict[str, Json]:
    # Draft 7 ignores what stands beside a $ref.
    reference = {"$ref": f"#/definitions/{name}"}
    return {"allOf": [reference], "description": description} if description else reference


if __name__ == "__main__":
    print(json.dumps(plan_schema(), indent=2))
