"""Seeded random plans that pass the check: routes, joins, failures, variables, for_each, nested loops and laps."""

import random

from planboard.plan.check import check
from planboard.plan.problems import errors_in
from tests.run.interpreter import Interpreter


def random_plan(seed, catalog, *, loops=True):
    """Every step is a `text` step whose output spells out what it read."""
    rng = random.Random(seed)
    ids = [f"s{number}" for number in range(rng.randint(2, 9))]
    plan = {
        "inputs": {"v": "v0", "pair": ["x", "y"], "rows": ["x", {"k": "y"}]},
        "steps": [{"id": each, "tool": "text", "args": f"{each}()"} for each in ids],
    }
    changes = [
        _read,
        _read,
        _read,
        _depend,
        _route,
        _route,
        _route,
        _join_any,
        _may_fail,
        _save,
        _save,
        _read_variable,
        _read_variable,
        _for_each,
    ]
    changes += [_repeat, _repeat, _repeat, _repeat, _repeat_on_error] * loops
    for _ in range(rng.randint(len(ids), 4 * len(ids))):
        at = rng.randrange(len(ids))
        steps = [dict(step) for step in plan["steps"]]
        rng.choice(changes)(rng, steps[at], ids[:at], ids[at + 1 :])
        if not errors_in(check(plan | {"steps": steps}, catalog)):
            plan["steps"] = steps
    for _ in range(3 * loops):
        steps = [dict(step) for step in plan["steps"]]
        _read_a_lap(rng, {step["id"]: step for step in steps}, Interpreter(plan))
        if not errors_in(check(plan | {"steps": steps}, catalog)):
            plan["steps"] = steps
    unset = plan | {"inputs": {name: each for name, each in plan["inputs"].items() if name != "v"}}
    if sum("save_as" in step for step in plan["steps"]) > 1 and seed % 2 and not errors_in(check(unset, catalog)):
        plan = unset
    if rng.random() < 0.3:
        plan["result"] = f"#{rng.choice([*ids, 'v'])}"
    rng.shuffle(plan["steps"])
    return plan


def with_delays(plan, seed):
    """The same plan, with steps that finish in another order for each seed."""
    rng = random.Random(seed)
    steps = [
        step | {"tool": "wait", "args": [rng.choice([0, 0.004, 0.01, 0.02]), step["args"]]} for step in plan["steps"]
    ]
    return plan | {"steps": steps}


def _add_argument(step, name):
    if f"#{name}," not in step["args"]:
        step["args"] = f"{step['args'][:-1]}#{name},)"


def _condition(rng, step, earlier):
    """Some hold from the first lap, some only once a variable has been through the step a few times."""
    text = rng.choice([f"{step['id']}(", f"{rng.choice([*earlier, 'v0'])}", ",),),)", ",),),),),)", "nothing"])
    return {"not": {"contains": text}} if rng.random() < 0.4 else {"contains": text}


def _target(rng, later):
    return rng.sample(later, 2) if len(later) > 1 and rng.random() < 0.2 else rng.choice([*later, *later, "END"])


def _read(rng, step, earlier, later):
    if earlier:
        _add_argument(step, rng.choice(earlier[-3:]))


def _read_variable(rng, step, earlier, later):
    _add_argument(step, "v")


def _depend(rng, step, earlier, later):
    if earlier:
        step["depends_on"] = [rng.choice(earlier)]


def _route(rng, step, earlier, later):
    rules = [{"when": _condition(rng, step, earlier), "to": _target(rng, later)} for _ in range(rng.randint(0, 2))]
    step["route"] = rules + [{"to": _target(rng, later)}] * (not rules or rng.random() < 0.9)


def _repeat(rng, step, earlier, later):
    rule = {"to": rng.choice([step["id"], *earlier[-4:]]), "repeat": rng.randint(1, 2)}
    if rng.random() < 0.5:
        rule["when"] = _condition(rng, step, earlier)
    step["route"] = [rule, *step.get("route", [{"to": _target(rng, later)}])][-3:]


def _repeat_on_error(rng, step, earlier, later):
    back = {"to": rng.choice([step["id"], *earlier[-3:]]), "repeat": rng.randint(1, 2)}
    step["accept"] = _condition(rng, step, earlier)
    step["on_error"] = [back, rng.choice([*later, "END"])] if rng.random() < 0.6 else back


def _read_a_lap(rng, steps, known):
    """A `depends_on` says which of two steps is the later, unless the reader is where the outermost loop starts."""
    if not known.bodies:
        return
    head = rng.choice(sorted(known.bodies))
    source = rng.choice(sorted(known.bodies[head]))
    if rng.random() < 0.35 and (after := [each for each in steps if each > source]):
        _add_argument(steps[rng.choice(after)], f"{{{source}@all}}")
        return
    reader = rng.choice(sorted(known.above(source) & known.bodies[head]))
    _add_argument(steps[reader], rng.choice([source, source, f"{{{source}@all}}"]))
    if reader != source and [each for each, body in known.bodies.items() if reader in body] != [reader]:
        steps[source]["depends_on"] = sorted({*steps[source].get("depends_on", []), reader})


def _join_any(rng, step, earlier, later):
    step["join"] = "any"


def _may_fail(rng, step, earlier, later):
    step["accept"] = _condition(rng, step, earlier)
    if rng.random() < 0.75:
        step["on_error"] = _target(rng, later)


def _save(rng, step, earlier, later):
    step["save_as"] = "v"


def _for_each(rng, step, earlier, later):
    if "for_each" in step:
        return
    if rng.random() < 0.4:
        step["for_each"] = "#pair"
        _add_argument(step, "item")
    elif rng.random() < 0.3:
        step |= {"for_each": "#rows", "item_errors": rng.choice(["skip", "blank", "skip", "blank", "fail"])}
        _add_argument(step, "item.k")
