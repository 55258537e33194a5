"""Random plans with groups, and the rules of groups read off with nothing of the engine."""

import random
import re

from planboard.plan.check import check
from planboard.plan.problems import errors_in
from tests.run.interpreter import Failure, Interpreter
from tests.run.random_plans import random_plan

_OWN = re.compile(r"#(?:\{s\d@all\}|s\d|v\b)")
_made = {}
_ITEM = re.compile(r"#item[.\w]*")


def grouped_plan(seed, catalog, depth=2):
    """A random plan in which some steps are groups. Each holds a random plan whose steps read what that step read.

    In a group the steps are `t0`, `t1` and so on, and the variable is `w`. A level further down it is `u0` and `x`.
    """
    rng, plan = random.Random(f"{seed} {depth}"), random_plan(seed, catalog)
    plan["inputs"] |= {"w": "v0", "x": "v0"}
    for at in rng.sample(range(len(plan["steps"])), depth):
        step, inner = plan["steps"][at], _working_plan(rng.randrange(12), catalog, (depth - 1) * rng.randrange(2))
        inner = _shifted({key: value for key, value in inner.items() if key != "inputs"}, 1)
        direct = [each for each in inner["steps"] if "for_each" not in each and "steps" not in each]
        for reference in [*_OWN.findall(step["args"]), *(_ITEM.findall(step["args"]) if direct else ())]:
            reader = rng.choice(direct if "item" in reference else list(_leaves(inner)))
            reader["args"] = f"{reader['args'][:-1]}{reference},)"
        group = {key: value for key, value in step.items() if key not in ("tool", "args")} | inner
        steps = [*plan["steps"][:at], group, *plan["steps"][at + 1 :]]
        if step.get("for_each") != "#rows" and not errors_in(check(plan | {"steps": steps}, catalog)):
            plan["steps"] = steps
    return plan


def _working_plan(seed, catalog, depth):
    """Mostly one that gives a result, or few runs would get past their first group. Making one is slow."""
    rng = random.Random(seed)
    while (seed, depth) not in _made:
        plan = grouped_plan(rng.random(), catalog, depth)
        if GroupInterpreter(plan).run()[0] == "done" or rng.random() < 0.2:
            _made[seed, depth] = plan
    return _made[seed, depth]


class GroupInterpreter(Interpreter):
    """To the plan around it, a group is one step that reads all that its steps read from there."""

    def __init__(self, plan):
        def as_one(step):
            return step | {"args": " ".join(_OWN.findall(str(step["steps"])))} if "steps" in step else step

        super().__init__(plan | {"steps": [as_one(step) for step in plan["steps"]]})

    def give(self, step, fill):
        if "steps" not in step:
            return fill(step["args"])
        fill(step["args"])

        def filled(leaf):
            return leaf | {"args": _OWN.sub(lambda name: fill(name[0]), leaf["args"])}

        inner = with_leaves({key: step[key] for key in ("steps", "result") if key in step}, filled)
        for each in (each for each in inner["steps"] if "for_each" not in each and "steps" not in each):
            each["args"] = _ITEM.sub(lambda name: fill(name[0]), each["args"])
        status, result, _ = GroupInterpreter(_shifted(inner, -1) | {"inputs": self.plan["inputs"] | {"v": "v0"}}).run()
        if status == "failed":
            raise Failure
        return result


def _shifted(value, by, key=None):
    """With the next letter, or the one before, in each id and variable. Other text stays."""
    if key in ("when", "accept", "tool", "join", "item_errors"):
        return value
    if isinstance(value, dict):
        return {name: _shifted(each, by, name) for name, each in value.items()}
    if isinstance(value, list):
        return [_shifted(each, by, key) for each in value]
    name = r"([stu](?=\d)|[vwx]\b)"
    pattern = rf"(#\{{?){name}" if key in ("args", "result", "for_each") else rf"^(){name}"
    return re.sub(pattern, lambda m: m[1] + chr(ord(m[2]) + by), value) if isinstance(value, str) else value


def _leaves(plan):
    for step in plan["steps"]:
        yield from _leaves(step) if "steps" in step else [step]


def with_leaves(plan, change):
    """The plan with each step changed that is no group."""
    return plan | {"steps": [with_leaves(step, change) if "steps" in step else change(step) for step in plan["steps"]]}


def names_in(plan):
    for step in plan["steps"]:
        yield step["id"]
        yield from (f"{step['id']}/{name}" for name in names_in(step)) if "steps" in step else ()
