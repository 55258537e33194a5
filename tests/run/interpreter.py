"""The rules of what runs, read off one at a time with nothing of the engine. It knows only `random_plans`' forms."""

import json
import re
from dataclasses import dataclass, field
from functools import partial


class Failure(Exception):
    pass


@dataclass(eq=False)
class Lap:
    step: str
    upstream: set
    status: str = "skipped"
    output: object = None
    to: list = field(default_factory=list)
    repeats: int | None = None


def listed(target):
    return target if isinstance(target, list) else [target] if target else []


def onward(step):
    return [each for each in listed(step.get("on_error")) if isinstance(each, str)]


def back(step):
    return next((each for each in listed(step.get("on_error")) if isinstance(each, dict)), None)


def text(value):
    return value if isinstance(value, str) else json.dumps(value)


def holds(condition, value):
    if "not" in condition:
        return not holds(condition["not"], value)
    return condition["contains"] in value


class Interpreter:
    def __init__(self, plan):
        self.plan = plan
        self.steps = {step["id"]: step for step in plan["steps"]}
        self.refers = {each: self.earlier_ones(r"#(s\d+)", each) for each in self.steps}
        self.collects = {each: self.earlier_ones(r"#\{(s\d+)@all", each) - self.refers[each] for each in self.steps}
        self.routers = {each: {other for other in self.steps if each in self.targets(other)} for each in self.steps}
        self.before = {each: self.needs(each) | self.routers[each] | self.collects[each] for each in self.steps}
        self.bodies = self.find_bodies()
        self.writers = {each for each, step in self.steps.items() if "save_as" in step}
        self.awaited = {each: self.find_awaited(each) for each in self.steps}
        self.before = {each: self.before[each] | self.awaited[each] for each in self.steps}
        self.bodies = self.find_bodies()
        self.history = []
        self.now = {}
        self.counts = {}
        self.past = {}

    def earlier_ones(self, pattern, reader):
        """The ids are numbered in the order in which the steps can run."""
        return {each for each in re.findall(pattern, self.steps[reader]["args"]) if each < reader}

    def find_bodies(self):
        bodies = {}
        for tail, step in self.steps.items():
            for head in [rule["to"] for rule in [*step.get("route", []), back(step) or {}] if "repeat" in rule]:
                body = {each for each in self.above(tail) if head in self.above(each)}
                bodies[head] = bodies.get(head, set()) | body
        for _ in bodies:  # a loop that starts inside another belongs to it, with all that lies on the way to it
            for head, body in bodies.items():
                inner = set().union(*(bodies[each] for each in body if each in bodies))
                body |= {each for member in inner for each in self.above(member) if head in self.above(each)}
        return bodies

    def loop_feeding(self, source, reader):
        shared = [head for head, body in self.bodies.items() if {source, reader} <= body]
        is_later = reader in self.ended_by(source)
        return min(shared, key=lambda head: len(self.bodies[head])) if shared and is_later else None

    def find_awaited(self, reader):
        """The writers that are neither before nor after the reader, and that can be done in a run that calls it."""
        beside = {each for each in self.writers if reader not in self.ended_by(each)} - self.ended_by(reader)
        if not beside or "#v" not in self.steps[reader]["args"]:
            return set()
        return {each for called, done, _, _ in self.every_lap() if reader in called for each in beside & done}

    def ended_by(self, step_id):
        """As `above`, but a step after a loop comes after the whole of it."""
        sources = self.before[step_id]
        left = [body for body in self.bodies.values() if step_id not in body and body & sources]
        return {step_id}.union(*map(self.ended_by, sources.union(*left)))

    def every_lap(self):
        """Under each combination of choices: the steps that are called, done, led to by a route, and begun."""
        laps = {(frozenset(),) * 4}
        for each in sorted(self.steps, key=lambda each: len(self.above(each))):
            step, earlier, laps = self.steps[each], laps, set()
            ways = [[] if "repeat" in rule else listed(rule["to"]) for rule in step.get("route", [])] or [[]]
            for called, done, taken, begun in earlier:
                if not self.starts(each, done, each in taken, begun):
                    laps.add((called, done, taken, begun))
                    continue
                begun |= {each}
                if step.get("join") == "any" or self.refers[each] <= done:
                    called |= {each}
                    laps.update((called, done | {each}, taken.union(way), begun) for way in ways)
                if "on_error" in step or each not in called:
                    laps.add((called, done, taken.union(onward(step)), begun))
        return laps

    def starts(self, step_id, done, taken, begun, saved=()):
        """`saved` says whether the variable has a value, if the step waits for one."""
        step, routers = self.steps[step_id], self.routers[step_id]
        lenient = step.get("join") == "any"
        if routers:
            return taken and (lenient or set(step.get("depends_on", [])) - routers <= done)
        met = [*(each in done for each in self.needs(step_id)), *saved]
        for source in self.collects[step_id]:
            heads = [head for head, body in self.bodies.items() if source in body]
            met.append(max(heads, key=lambda head: len(self.bodies[head]), default=source) in begun)
        return all(met) or (lenient and any(met))

    def targets(self, step_id):
        step = self.steps[step_id]
        forward = [rule["to"] for rule in step.get("route", []) if "repeat" not in rule]
        return [target for each in [*forward, onward(step)] for target in listed(each)]

    def needs(self, step_id):
        return self.refers[step_id] | set(self.steps[step_id].get("depends_on", []))

    def above(self, step_id):
        return {step_id}.union(*map(self.above, self.before[step_id]))

    def run(self):
        """The status, the result, and the status and output of each step's laps."""
        self.run_all(set(self.steps), None, set())
        laps = {each: [(lap.status, lap.output) for lap in self.history if lap.step == each] for each in self.steps}
        try:
            return "done", self.result(), laps
        except Failure:
            return "failed", None, laps

    def run_all(self, region, own_head, earlier_laps):
        inner = [head for head in self.bodies if head in region and head != own_head]
        loops = {
            head: self.bodies[head]
            for head in inner
            if not any(self.bodies[head] < self.bodies[each] for each in inner)
        }
        left = loops | {each: {each} for each in region - set().union(*loops.values())}
        while left:
            unended = set().union(*left.values())
            first = next(
                each
                for each, part in left.items()
                if not any(self.before[member] & (unended - part) for member in part)
            )
            del left[first]
            if first in loops:
                self.run_loop(first, earlier_laps)
            else:
                self.run_step(first, earlier_laps)

    def run_loop(self, head, earlier_laps):
        body, start = self.bodies[head], len(self.history)
        self.counts = {key: count for key, count in self.counts.items() if key[2] != head}
        self.past[head] = []
        while True:
            lap_start = len(self.history)
            self.run_all(body, head, earlier_laps)
            self.past[head].append(self.history[lap_start:])
            earlier_laps = earlier_laps.union(*({lap} | lap.upstream for lap in self.history[start:]))
            returning = [lap for lap in map(self.now.get, body) if lap.repeats is not None and lap.to == [head]]
            if not returning or any(map(self.blocks, body)):
                break
            for lap in returning:
                self.counts[lap.step, lap.repeats, head] = self.counts.get((lap.step, lap.repeats, head), 0) + 1
        for each in body:  # steps outside come after the whole loop
            last = self.now[each]
            self.now[each] = Lap(each, earlier_laps, last.status, last.output, last.to, last.repeats)

    def blocks(self, step_id):
        status = self.now[step_id].status
        return status == "blocked" or (status == "failed" and not self.now[step_id].to)

    def run_step(self, step_id, earlier_laps):
        step, sources = self.steps[step_id], [self.now[each] for each in self.before[step_id]]
        lap = Lap(step_id, earlier_laps.union(*({each} | each.upstream for each in sources)))
        done = {each.step for each in sources if each.status == "done"}
        taken = any(step_id in self.now[each].to and self.now[each].repeats is None for each in self.routers[step_id])
        saved, begun = [], {each for each, last in self.now.items() if last.status != "skipped"}
        if self.awaited[step_id] and "v" not in self.plan["inputs"]:
            saved = [any(each.status == "done" and each.step in self.writers for each in lap.upstream)]
        if any(map(self.blocks, self.before[step_id])):
            lap.status = "blocked"
        elif self.starts(step_id, done, taken, begun, saved):
            try:
                self.call(step, lap, step.get("join") == "any")
            except Failure:
                lap.status, lap.to = "failed", onward(step)
                if (rule := back(step)) and self.counts.get((step_id, -1, rule["to"]), 0) < rule["repeat"]:
                    lap.to, lap.repeats = [rule["to"]], -1
        self.history.append(lap)
        self.now[step_id] = lap

    def call(self, step, lap, lenient):
        def read(name, item):
            if name.startswith("item"):
                return item
            if name.endswith("@all}"):
                return [each.output for each in self.history if (each.step, each.status) == (name[1:-5], "done")]
            if name != "v" and name >= lap.step:
                return self.previous(name, lap.step)
            is_fed = name == "v" and any(self.loop_feeding(each, lap.step) for each in self.writers)
            return self.value(name, lap.upstream, lenient or is_fed)

        def fill(item):
            return self.give(step, partial(re.sub, r"#([\w.{@}]+)", lambda name: text(read(name[1], item))))

        if step.get("for_each") == "#rows":  # the first row has no k
            if step["item_errors"] == "fail":
                raise Failure
            output = [None] * (step["item_errors"] == "blank") + [fill("y")]
        else:
            output = [fill(item) for item in self.plan["inputs"]["pair"]] if "for_each" in step else fill(None)
        if "accept" in step and not holds(step["accept"], output):
            raise Failure
        for index, rule in enumerate(step.get("route", [])):
            spent = "repeat" in rule and self.counts.get((lap.step, index, rule["to"]), 0) >= rule["repeat"]
            if not spent and ("when" not in rule or holds(rule["when"], output)):
                lap.to, lap.repeats = listed(rule["to"]), index if "repeat" in rule else None
                break
        else:
            if "route" in step:
                raise Failure
        lap.status, lap.output = "done", output

    def give(self, step, fill):
        return fill(step["args"])

    def previous(self, source, reader):
        for laps in reversed(self.past[self.loop_feeding(source, reader)]):
            outputs = {lap.step: lap.output for lap in laps if lap.status == "done"}
            if source in outputs or reader in outputs:
                return outputs.get(source, "")
        return ""

    def value(self, name, upstream, lenient):
        if name == "v":
            saved = [
                lap
                for lap in self.history
                if lap in upstream and lap.status == "done" and "save_as" in self.steps[lap.step]
            ]
            latest = [lap for lap in saved if not any(lap in other.upstream for other in saved)]
            if len(latest) > 1:
                raise Failure
            if not (latest or lenient or "v" in self.plan["inputs"]):
                raise Failure
            return latest[0].output if latest else self.plan["inputs"].get("v", "")
        if self.now[name].status != "done" and not lenient:
            raise Failure
        return self.now[name].output if self.now[name].status == "done" else ""

    def result(self):
        if any(map(self.blocks, self.steps)):
            raise Failure
        if "result" in self.plan:
            return self.value(self.plan["result"][1:], set(self.history), False)
        done = [each for each in self.steps if self.now[each].status == "done"]
        for each in reversed(done):
            step = self.steps[each]
            after = {other for other, sources in self.before.items() if each in sources}
            routed = {target for rule in step.get("route", []) for target in listed(rule["to"])}
            last = after <= set(onward(step)) - routed
            if (last or "END" in self.now[each].to) and not any(each in self.above(other) - {other} for other in done):
                return self.now[each].output
        raise Failure
