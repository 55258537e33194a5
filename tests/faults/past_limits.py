"""Input past each limit. Run as a program, it tries each under a cap on memory and CPU time, and prints the refusal."""

import io
import json
import resource
import sys
import time
import zipfile
from functools import cache
from unittest.mock import patch

import planboard
from planboard.cases.batches import Batches
from planboard.cases.file import parse_cases
from planboard.cases.model import read_cases
from planboard.cases.sheets import read_workbook
from planboard.formats.opening import open_file
from planboard.plan import limits
from planboard.plan.errors import PlanboardError
from planboard.plan.problems import refuse_errors
from planboard.planner import make_plan
from planboard.run.host.runner import Runner
from planboard.store.workspace import Workspace
from planboard.tools.loop import submit

MEMORY_BYTES = 1_500_000_000
CPU_SECONDS = 20
HUGE = 50_000_000_000


@cache
def runner():
    return Runner.of(Workspace.open(sys.argv[1]))


def run(plan, **inputs):
    text = plan if isinstance(plan, str) else json.dumps(plan)
    return planboard.parse(text, workspace=sys.argv[1]).run(inputs).error


def step(tool, args, **keys):
    return {"steps": [{"id": "a", "tool": tool, "args": args, **keys}]}


def sparse(path):
    with path.open("wb") as file:
        file.truncate(HUGE)
    return path


def huge_file():
    refuse_errors(open_file(sparse(runner().workspace.root / "huge.yaml"), runner().toolbox.catalog()).problems)


def huge_docs():
    sparse(runner().workspace.docs / "huge.txt")
    return run(step("retrieve", "anything"))


def aliases():
    levels = [f"  l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 10)}]\n" for n in range(1, 12)]
    return run(f"inputs:\n  l0: &l0 [x]\n{''.join(levels)}steps: []")


def laps():
    with patch.object(limits, "LAPS", 20):  # the real number takes too long for a test
        return run(step("text", "x", route=[{"to": "a", "repeat": 1_000}, {"to": "END"}]))


def doubling():
    steps = [{"id": f"s{n}", "tool": "text", "args": f"#s{n - 1} #s{n - 1}"} for n in range(1, 60)]
    return run({"inputs": {"s0": "x" * 100_000}, "steps": steps})


def endless_plan():
    (runner().workspace.plans / "again.yaml").write_text(json.dumps(step("plan", "again")))
    return run(step("plan", "again"))


def cases_at_once():
    plan = step("text", "x")
    Batches(runner(), "a").start(plan, read_cases([{"name": "a"}], plan, runner().toolbox.catalog()), at_once=10**6)


def workbook():
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/worksheets/sheet1.xml", bytes(2 * limits.WORKBOOK_BYTES))
    read_workbook(packed.getvalue())


TRIES = {
    "plan.limits.FILE_BYTES": (huge_file, "2,000,000 bytes"),
    "plan.limits.STEPS": (lambda: run({"steps": [{"id": f"s{n}"} for n in range(20_000)]}), "limit is 2,000"),
    "plan.limits.NESTING": (lambda: run("steps: " + "[" * 500_000), "over 50 deep"),
    "plan.limits.VALUES": (aliases, "200,000 values"),
    "plan.limits.NAME_LENGTH": (lambda: run(step("text", "x", id="a" * 1_000_000)), "at most 80"),
    "plan.limits.REPEATS": (lambda: run(step("text", "x", route=[{"to": "a", "repeat": 10**9}])), "1,000"),
    "plan.limits.RETRIES": (lambda: run(step("text", "x", retries=10**9)), "20"),
    "plan.limits.LAPS": (laps, "laps, which is the limit"),
    "plan.limits.LIST_ITEMS": (
        lambda: run({"inputs": {"all": []}, **step("text", "#item", for_each="#all")}, all=[0] * 1_000_000),
        "limit is 10,000",
    ),
    "plan.limits.EVIDENCE_BYTES": (doubling, "limit is 5 MB"),
    "plan.limits.ARGUMENT_BYTES": (
        lambda: run({"inputs": {"big": ""}, **step("text", "#big " * 10_000)}, big="x" * 4_000_000),
        "20,000,000",
    ),
    "plan.limits.INNER_PLAN_DEPTH": (endless_plan, "more than 8 deep"),
    "plan.limits.REGEX_SECONDS": (lambda: run(step("text", "a" * 99 + "!", accept={"matches": "^(a|aa)+$"})), "1 s"),
    "plan.patterns.LONGEST_PATTERN": (
        lambda: run(step("text", "a", accept={"matches": "((a{999}){999}){999}"})),
        "20,000 characters",
    ),
    "tools.services.sandbox.SECONDS": (lambda: run(step("python", "while True: pass")), "more than 5 s"),
    "tools.services.sandbox.MEMORY_BYTES": (lambda: run(step("python", "'x' * 10**10")), "256 MB"),
    "tools.services.sandbox.CODE_LENGTH": (lambda: run(step("python", "1+" * 500_000 + "1")), "100,000 characters"),
    "tools.maths.parse.LENGTH": (lambda: run(step("calculator", "1+" * 500_000 + "1")), "10,000 characters"),
    "tools.maths.parse.DEPTH": (lambda: run(step("calculator", "(" * 4_000 + "1" + ")" * 4_000)), "60 deep"),
    "tools.maths.parse.DIGITS": (lambda: run(step("calculator", "9^9^9^9")), "1,000 digits"),
    "formats.documents.model.DOCUMENT_BYTES": (huge_docs, "50,000,000 bytes"),
    "planner.planning.TASK_LENGTH": (
        lambda: submit(make_plan("x" * 10**7, runner().toolbox)).result(),
        "100,000 characters",
    ),
    "plan.limits.CASES": (lambda: parse_cases("- {}\n" * 50_000), "10,000 cases"),
    "plan.limits.CASES_AT_ONCE": (cases_at_once, "1 and 64"),
    "plan.limits.WORKBOOK_BYTES": (workbook, "30,000,000 bytes"),
}

if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    for name, (attempt, _) in TRIES.items():
        began = time.process_time()
        resource.setrlimit(resource.RLIMIT_CPU, (int(began) + CPU_SECONDS, resource.RLIM_INFINITY))
        try:
            refusal = attempt()
        except PlanboardError as error:
            refusal = str(error)
        print(json.dumps([name, refusal, round(time.process_time() - began, 2)]), flush=True)
