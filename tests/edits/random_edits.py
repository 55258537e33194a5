"""Seeded random edits, of every kind, that fit a given document."""

from planboard.plan.edits import apply_edit, copy_steps
from planboard.plan.errors import InputError
from planboard.plan.signature import Catalog, Parameter, ToolSpec
from planboard.plan.structure import Structure

TEXT = {"type": "string"}
CATALOG = Catalog(
    [
        ToolSpec("text", parameters=(Parameter("value", True),)),
        ToolSpec("llm", parameters=(Parameter("prompt", True, schema=TEXT), Parameter("system"), Parameter("schema"))),
        ToolSpec("classify", parameters=(Parameter("text", True), Parameter("labels", True, schema={"type": "array"}))),
        ToolSpec("python", parameters=(Parameter("code", True, schema=TEXT, filled=False),), takes_others=True),
        ToolSpec("wait", parameters=(Parameter("seconds", True, schema={"type": "number"}), Parameter("value"))),
        ToolSpec("solve", parameters=(Parameter("task", True, schema=TEXT),)),
        ToolSpec("now"),
    ]
)
NAMES = ["ticket", "reply", "topic", "问题", "E40", "draft_2", "yes", "n"]
LABELS = ["billing", "*", "otherwise", "> 10", "<= 0.5", "contains refund", "!= no", "进入第二步", "10", "true", '"*"']
VALUES = [
    *("plain", "two\nlines\n", " padded ", "a: b # c", "null", "007", 'it\'s "so"', "中文，标点", "## Heading #topic"),
    *(0, 2.5, True, ["a", "b"], {"deep": [1, {"k": None}]}),
]


def random_edit(rng, document, catalog=CATALOG):
    """One edit. It may still be refused, as a person's may."""
    structure = Structure.of(document, catalog)
    ids, names = list(structure.steps), sorted(structure.names.all)
    tool = rng.choice([each.name for each in catalog])
    position = [rng.randint(-500, 500), rng.randint(-500, 500)]
    choices = [
        {"op": "add_step", "tool": tool, "position": rng.choice([None, position])},
        {"op": "set_input", "name": rng.choice(NAMES), "default": rng.choice([None, *VALUES])},
        {"op": "set_plan", "key": rng.choice(["name", "description"]), "value": rng.choice([None, *VALUES[:9]])},
    ]
    if inputs := list(structure.plan.inputs):
        choices.append({"op": "delete_input", "name": rng.choice(inputs)})
    if not ids:
        return rng.choice(choices)
    step, other = rng.choice(ids), rng.choice(ids)
    some = rng.sample(ids, rng.randint(1, min(3, len(ids))))
    port = rng.choice(["output", "output", "route", "route", "error", *range(len(structure.steps[step].rules))])
    spec = catalog.find(structure.steps[step].tool)
    parameter = rng.choice([each.name for each in spec.parameters] if spec and spec.parameters else ["extra"])
    value = rng.choice([None, *VALUES, f"#{rng.choice(names)}", f"See #{rng.choice(names)}的 and ##{other}"])
    key, setting = rng.choice(
        [
            *(("name", rng.choice(VALUES[:9])), ("name", None), ("save_as", rng.choice([None, *NAMES]))),
            *(("join", rng.choice(["all", "any"])), ("retries", rng.randint(0, 3)), ("timeout", 2.5)),
            *(("approve", rng.random() < 0.5), ("accept", {"contains": f"#{other}"}), ("depends_on", [other])),
        ]
    )
    choices += [
        *[{"op": "add_step", "tool": tool, "from": {"source": step, "port": port}}] * 3,
        *[{"op": "connect", "source": step, "port": port, "target": other}] * 3,
        *[{"op": "set_argument", "step": step, "name": parameter, "value": value}] * 2,
        *[{"op": "set_step", "step": step, "key": key, "value": setting}] * 2,
        {"op": "set_step", "step": step, "key": "tool", "value": tool},
        {"op": "set_rules", "step": step, "rules": [{"when": {"gt": 1}, "to": other}, {"to": "END"}]},
        {"op": "set_plan", "key": "result", "value": f"#{step}"},
        {"op": "set_at", "path": ["steps", ids.index(step), "output"], "value": "a summary"},
        {"op": "replace_reference", "step": step, "name": rng.choice(names), "to": rng.choice(names)},
        {"op": "rename", "name": rng.choice(names), "to": rng.choice(NAMES)},
        {"op": "move", "positions": dict.fromkeys(some, position)},
        {"op": "several", "edits": [{"op": "tidy"}, {"op": "move", "positions": {step: position}}]},
        {"op": "tidy"},
        {"op": "delete_steps", "ids": some},
        {"op": "duplicate", "ids": some},
        {"op": "paste", "fragment": copy_steps(document, some), "position": position},
    ]
    if edges := edges_of(structure):
        edge = rng.choice(edges)
        choices += [
            {"op": "disconnect", "edge": edge},
            {"op": "insert_step", "tool": tool, "edge": edge},
            {"op": "reconnect", "edge": edge, "target": other},
            {"op": "reconnect", "edge": edge, "source": step, "port": port},
            *[{"op": "relabel", "edge": edge, "label": rng.choice(LABELS)}] * 2,
        ]
    return rng.choice(choices)


def any_random_edit(rng, document, catalog=CATALOG):
    """Also those that make groups, forms and conversations."""
    structure = Structure.of(document, catalog)
    choices = [{"op": "set_chat", "on": False}]
    choices += [{"op": "set_field", "name": name, "key": "label", "value": "A label"} for name in structure.plan.inputs]
    choices += [{"op": "group", "ids": [rng.choice(list(structure.steps))]}] if structure.steps else []
    if structure.steps:
        step = rng.choice(list(structure.steps))
        given = {"op": "set_argument", "step": step, "name": "schema", "value": {"required": ["a"]}}
        choices += [given, {"op": "rename_field", "of": step, "path": ["a"], "to": rng.choice(["a", "b"])}]
    for group in structure.groups:
        added = {"op": "add_step", "tool": "text"}
        choices += [{"op": "ungroup", "step": group}, {"op": "inside", "group": group, "edit": added}]
    return rng.choice(choices) if rng.random() < 0.15 else random_edit(rng, document, catalog)


def random_edits(rng, document, count, catalog=CATALOG, make=random_edit):
    """Yields `count` pairs of an edit that was accepted and the document after it."""
    while count:
        edit = make(rng, document, catalog)
        try:
            document = apply_edit(document, edit, catalog)
        except InputError:
            continue
        count -= 1
        yield edit, document


def edges_of(structure):
    found = []
    for step in structure.steps.values():
        for index, rule in enumerate(step.rules):
            found += [(step.id, target, "repeat" if rule.repeat else "route", index) for target in rule.targets]
        found += [(step.id, target, "error", None) for target in step.on_error if target != "END"]
        found += [(source, step.id, "data", None) for source in structure.refers_to[step.id]]
        found += [(source, step.id, "depends", None) for source in step.depends_on]
    return [dict(zip(("source", "target", "kind", "rule"), edge, strict=True)) for edge in found]
