"""The check's claims about what can run, against every combination of choices on small random plans."""

import random
from collections import Counter
from dataclasses import replace
from itertools import product

import pytest

from planboard.plan import ways as ways_module
from planboard.plan.check import check
from planboard.plan.problems import errors_in
from planboard.plan.read import read_plan
from planboard.plan.structure import Structure
from planboard.run.core.scheduler import Outcome, Scheduler

ABOUT_RUNNING = {"never-runs", "needs-failed-step", "variable-race"}


def random_plan(rng, *, loops=False):
    ids = [f"s{number}" for number in range(rng.randint(3, 7))]
    steps = []
    for at, step_id in enumerate(ids):
        earlier, later = ids[:at], ids[at + 1 :]
        step = {"id": step_id, "tool": "text"}

        def target(later=later):
            return rng.sample(later, rng.randint(1, min(2, len(later)))) if later and rng.random() < 0.85 else "END"

        names = rng.sample(earlier, rng.randint(0, min(2, at))) + ["v"] * (rng.random() < 0.25)
        step["args"] = " ".join(["x", *(f"#{name}" for name in names)])
        if earlier and rng.random() < 0.2:
            step["depends_on"] = [rng.choice(earlier)]
        if rng.random() < 0.55:
            step["route"] = [*({"when": n, "to": target()} for n in range(rng.randint(0, 2))), {"to": target()}]
        if loops and rng.random() < 0.3:
            step["route"] = [{"when": 9, "to": rng.choice(ids[: at + 1]), "repeat": 1}, *step.get("route", [])]
        for key, value, chance in (("on_error", target(), 0.2), ("join", "any", 0.25), ("save_as", "v", 0.25)):
            if rng.random() < chance:
                step[key] = value
        steps.append(step)
    rng.shuffle(steps)
    return {"inputs": {"v": 0}, "steps": steps}


def every_run(plan):
    """For each combination of choices: the steps that call their tool, and those that are done.

    This is "What runs" written out again. A step that a failure would block counts as skipped.
    """
    steps = sorted(plan.steps, key=lambda step: step.id)
    options = [[*range(len(step.rules) or 1), *["fail"] * bool(step.on_error)] for step in steps]
    for choices in product(*options):
        called, done, taken = set(), set(), set()
        for step, choice in zip(steps, choices, strict=True):
            refers = {word[1:] for word in step.args.split() if word.startswith("#s")}
            routers = {s.id for s in steps if step.id in s.on_error or any(step.id in rule.to for rule in s.rules)}
            needs = refers | set(step.depends_on)
            if routers:
                starts = step.id in taken and (step.join == "any" or set(step.depends_on) - routers <= done)
            else:
                starts = needs <= done or (step.join == "any" and bool(needs & done))
            if starts and (step.join == "any" or refers <= done):
                called.add(step.id)
            if step.id in called and choice != "fail":
                done.add(step.id)
                taken.update(step.rules[choice].to if step.rules else ())
            elif starts:
                taken.update(step.on_error)
        yield called, done


def claims_and_truth(document, catalog):
    plan = read_plan(document)[0]
    structure, runs = Structure(plan, catalog), list(every_run(plan))
    unread = replace(plan, steps=tuple(replace(step, args=step.args.replace("#v", "")) for step in plan.steps))
    precedes = Structure(unread, catalog).precedes
    problems = check(document, catalog)
    assert {problem.code for problem in errors_in(problems)} <= ABOUT_RUNNING
    dead = {step.id for step in plan.steps if not any(step.id in called for called, _ in runs)}
    racing = {
        (writer.id, reader.id)
        for reader in plan.steps
        for writer in plan.steps
        if "#v" in reader.args and writer.save_as and reader is not writer
        if not precedes(reader.id, writer.id) and not precedes(writer.id, reader.id)
        if any(reader.id in called and writer.id in done for called, done in runs)
    }
    claimed = {code: {problem.step for problem in problems if problem.code == code} for code in ABOUT_RUNNING}
    claimed["waits"] = {wait[:2] for waits in [*structure.waits.values(), structure.races] for wait in waits}
    return claimed, dead, racing


@pytest.mark.parametrize("tries", [500, pytest.param(1500, marks=pytest.mark.long)])
def test_what_can_never_run_and_what_can_both_run_are_found_exactly(catalog, tries):
    rng, seen = random.Random(1), Counter()
    for _ in range(tries):
        document = random_plan(rng)
        claimed, dead, racing = claims_and_truth(document, catalog)
        assert claimed["never-runs"] <= dead, document
        if dead:
            assert claimed["never-runs"] | claimed["needs-failed-step"], document
        else:
            assert claimed["waits"] == racing, document
        seen["dead" if dead else "racing" if racing else "sound"] += 1
    assert min(seen[kind] for kind in ("dead", "racing", "sound")) > tries / 30, seen


def test_a_plan_too_tangled_to_follow_exactly_is_not_refused_wrongly(catalog, monkeypatch):
    monkeypatch.setattr(ways_module, "_MOST_WAYS", 1)
    rng = random.Random(2)
    for _ in range(600):
        document = random_plan(rng)
        claimed, dead, racing = claims_and_truth(document, catalog)
        assert claimed["never-runs"] <= dead, document
        assert dead or claimed["waits"] <= racing, document


def scheduled(structure, rng):
    """One run by the real scheduler under random choices: the steps that called their tool, and its end."""
    scheduler, called = Scheduler(structure), set()
    while decision := scheduler.next():
        if decision.verdict != "run":
            continue
        step = structure.steps[decision.step]
        ready = step.join == "any" or all(map(scheduler.is_done, structure.refers_to[step.id]))
        rules = sorted(set(range(len(step.rules))) - scheduler.spent_rules(step.id))
        called.update([step.id] * ready)
        fails = not ready or (step.rules and not rules) or (step.on_error and rng.random() < 0.3)
        scheduler.finish(step.id, Outcome("failed") if fails else Outcome("done", rng.choice(rules or [None])))
    return called, scheduler


@pytest.mark.parametrize("tries", [400, pytest.param(1000, marks=pytest.mark.long)])
def test_with_loops_the_scheduler_ends_each_accepted_plan_and_runs_no_step_called_dead(catalog, tries):
    rng, seen = random.Random(3), Counter()
    for _ in range(tries):
        document = random_plan(rng, loops=True)
        errors = errors_in(check(document, catalog))
        structure = Structure.of(document, catalog)
        if not structure.loops or not {problem.code for problem in errors} <= ABOUT_RUNNING:
            continue
        dead = {problem.step for problem in errors if problem.code == "never-runs"}
        seen[bool(dead)] += 1
        for _ in range(15):
            called, scheduler = scheduled(structure, rng)
            assert not called & dead, document
            assert scheduler.outcomes.keys() == structure.steps.keys(), document
    assert seen[True] > tries / 100 and seen[False] > tries / 10, seen
