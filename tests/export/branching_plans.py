"""Seeded random plans in which most steps are reached by a route, so that conditional edges are common."""

import random

from planboard.plan.check import check
from planboard.plan.problems import errors_in


def branching_plan(seed, catalog):
    rng = random.Random(seed)
    steps = [_step(0)]
    for _ in range(rng.randint(6, 22)):
        changed = [dict(step) for step in steps]
        rng.choice([_branch, _branch, _branch, _follow, _meet, _meet, _gather, _fail, _repeat, _save])(rng, changed)
        if not errors_in(check({"inputs": {"v": "v0"}, "steps": changed}, catalog)):
            steps = changed
    return {"inputs": {"v": "v0"}, "steps": steps}


def _step(number, *reads):
    return {"id": f"s{number}", "tool": "text", "args": f"s{number}({''.join(f'#{name},' for name in reads)})"}


def _add_rule(rng, step, target, **more):
    rule = {"when": {"contains": rng.choice(["(", "(", ",),)", "nothing"])}, "to": target, **more}
    step["route"] = [rule, *step["route"]] if "route" in step else [rule, {"to": "END"}][: rng.choice([1, 2, 2, 2])]


def _recent(rng, steps):
    return rng.choice(steps[-4:])


def _branch(rng, steps):
    _add_rule(rng, _recent(rng, steps), f"s{len(steps)}")
    steps.append(_step(len(steps), *rng.choice([[], ["v"]])))


def _follow(rng, steps):
    steps.append(_step(len(steps), rng.choice(steps[-2:])["id"]))


def _meet(rng, steps):
    for step in rng.sample(steps[-4:], min(2, len(steps))):
        step["route"] = [*(rule for rule in step.get("route", []) if "when" in rule), {"to": f"s{len(steps)}"}]
    steps.append(_step(len(steps), "v") | rng.choice([{}, {}, {"depends_on": [rng.choice(steps)["id"]]}]))


def _gather(rng, steps):
    reads = [step["id"] for step in rng.sample(steps[-4:], min(2, len(steps)))]
    steps.append(_step(len(steps), *reads) | {"join": rng.choice(["any", "any", "all"])})


def _fail(rng, steps):
    step = _recent(rng, steps)
    step["accept"] = {"contains": rng.choice(["(", ",),)", "nothing"])}
    if rng.random() < 0.5:
        step["on_error"] = f"s{len(steps)}"
        steps.append(_step(len(steps), "error"))
    elif rng.random() < 0.6:
        step["on_error"] = "END"


def _repeat(rng, steps):
    _add_rule(rng, _recent(rng, steps), rng.choice(steps)["id"], repeat=rng.randint(1, 2))


def _save(rng, steps):
    rng.choice(steps)["save_as"] = "v"
