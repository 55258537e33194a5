"""Measures the planner on GSM8K word problems, beside the same model asked directly. See docs/planner.md."""

import argparse
import json
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor, as_completed
from decimal import Decimal
from itertools import product
from pathlib import Path

import tomlkit

from planboard.plan.errors import StepError
from planboard.plan.problems import errors_in
from planboard.plan.values import Json, as_text
from planboard.planner import make_plan
from planboard.run.host.runner import Runner
from planboard.store.workspace import Workspace
from planboard.tools.context import CallContext, Usage, total_usage
from planboard.tools.loop import submit

Row = dict[str, Json]

PATIENCE = 3600
"""Seconds for one reply, since a model on a busy CPU is slow."""
DIRECTLY = "Solve the problem step by step, briefly. End with the answer as a number."
NUMBER = re.compile(r"(?<![\w.#])-?\d+(?:,\d{3})*(?:\.\d+)?")


def planned(question: str, runner: Runner, tools: list[str] | None) -> Row:
    plan = submit(make_plan(question, runner.toolbox, tools=tools)).result()
    planning = total_usage([exchange["usage"] for exchange in plan.exchanges])
    row: Row = {
        "replies": [exchange["reply"] for exchange in plan.exchanges],
        "problems": [problem.message for problem in plan.problems],
        "passed": not errors_in(plan.problems),
    }
    if not row["passed"]:
        return row | {"reply": None, **tokens(planning)}
    document = {**plan.document, "steps": [step | {"timeout": PATIENCE} for step in plan.document["steps"]]}
    run = runner.wait(runner.start(document, {}, planning=plan.exchanges, answers={}))
    evidence = {record["id"]: record["output"] for record in run.steps if record["id"] != "solve"}
    return row | {"evidence": evidence, "error": run.error, "reply": run.result, **tokens(run.usage)}


def direct(question: str, runner: Runner) -> Row:
    context = CallContext()
    messages = [{"role": "system", "content": DIRECTLY}, {"role": "user", "content": question}]
    row: Row = {"reply": None}
    try:
        row["reply"] = submit(runner.toolbox.chat(messages, context)).result()
    except StepError as error:
        if not any(exchange["reply"] for exchange in context.exchanges):
            raise
        row["error"] = str(error)
    return row | tokens(total_usage([exchange["usage"] for exchange in context.exchanges]))


def tokens(usage: Usage | None) -> Row:
    return {"input": usage and usage["input_tokens"], "output": usage and usage["output_tokens"]}


def is_right(reply: Json, answer: str) -> bool:
    """Whether the last number in the reply is the answer."""
    numbers = NUMBER.findall(as_text(reply))
    return bool(numbers) and Decimal(numbers[-1].replace(",", "")) == Decimal(answer.replace(",", ""))


def report(rows: list[Row]) -> None:
    for way in ("planned", "direct"):
        mine = [row for row in rows if row["way"] == way]
        right = sum(is_right(row["reply"], row["answer"]) for row in mine)
        spent = [
            "unknown" if any(row[kind] is None for row in mine) else f"{sum(row[kind] for row in mine):,}"
            for kind in ("input", "output")
        ]
        print(f"{way}: {right} of {len(mine)} right; tokens in {spent[0]}, out {spent[1]}")
    plans = [row for row in rows if row["way"] == "planned"]
    passed = [row for row in plans if row["passed"]]
    print(
        f"{len(passed)} of {len(plans)} plans pass the check, {sum(len(row['replies']) == 1 for row in passed)} at once"
    )
    print(f"{sum(row['error'] is None for row in passed)} runs finish")
    last_steps = sum(is_right([*row["evidence"].values()][-1], row["answer"]) for row in passed)
    print(f"{last_steps} plans have the answer as their last evidence")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="JSON lines with `question` and `answer`")
    parser.add_argument("endpoint", help="the base URL of an OpenAI-compatible server")
    parser.add_argument("--model", required=True)
    parser.add_argument("--key-env", help="the variable that holds the key, if the server needs one")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--jobs", type=int, default=1, help="problems at once, for a server that batches")
    parser.add_argument("--tools", nargs="+", help="narrow the planner's tools")
    parser.add_argument("--max-tokens", type=int, default=400, help="for each reply")
    parser.add_argument("--rows", type=Path, required=True, help="each row is added here, and none is done twice")
    options = parser.parse_args()

    problems = [json.loads(line) for line in options.data.read_text("utf-8").splitlines()[: options.count]]
    rows = [json.loads(line) for line in options.rows.read_text("utf-8").splitlines()] if options.rows.exists() else []
    done = {(row["way"], row["index"]) for row in rows}
    model = {"model": options.model, "base_url": options.endpoint, "temperature": 0, "max_tokens": options.max_tokens}
    model |= {"timeout": PATIENCE, "concurrency": options.jobs}
    model |= {"api_key_env": options.key_env} if options.key_env else {}
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace.open(folder)
        workspace.settings_file.write_text(tomlkit.dumps({"models": {"default": model}}), "utf-8")
        runner = Runner.of(workspace)

        def measure(way: str, index: int) -> Row:
            question = problems[index]["question"]
            row = planned(question, runner, options.tools) if way == "planned" else direct(question, runner)
            # GSM8K's own files put the number after the worked solution.
            return {"way": way, "index": index, "answer": problems[index]["answer"].split("####")[-1].strip(), **row}

        left = [each for each in product(("planned", "direct"), range(len(problems))) if each not in done]
        pool = ThreadPoolExecutor(options.jobs)
        try:
            for finished in as_completed([pool.submit(measure, *each) for each in left]):
                rows.append(finished.result())
                with options.rows.open("a", encoding="utf-8") as file:
                    print(json.dumps(rows[-1], ensure_ascii=False), file=file)
        finally:
            pool.shutdown(cancel_futures=True)
    report([row for row in rows if row["index"] < options.count])


if __name__ == "__main__":
    main()
