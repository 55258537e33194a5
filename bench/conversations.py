"""Whether a turn costs more as its conversation grows. Run `python -m bench.conversations`."""

import statistics
import tempfile
import time

import planboard
from planboard.run.host.runner import Runner

from .figures import print_table, verdict

PLAN = """
inputs: {question: null}
chat: question
steps:
  - {id: reply, tool: python, args: {code: "str(len(history)) + text * 5", history: "#history", text: "#question"}}
"""
TURNS, MEASURED = 1_000, 40
PAST_THE_LIMIT = 30


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        plan = planboard.parse(PLAN, workspace=scratch)
        journal, figures = Runner.of(plan.workspace).journal, {}
        for name, length in (("early", PAST_THE_LIMIT), ("late", TURNS)):
            for _ in range(length):
                plan.run({"question": "x" * 100}, chat=name)
        costs: dict[str, list[tuple[float, int]]] = {"early": [], "late": []}
        for name in [*costs] * MEASURED:  # by turns, so that both meet the same load
            began = time.process_time()
            run = plan.run({"question": "x" * 100}, chat=name)
            spent = time.process_time() - began
            tables = (f"SELECT body FROM {table} WHERE run = ?" for table in ("run_setups", "run_events"))
            costs[name].append(
                (spent * 1000, sum(len(row["body"]) for sql in tables for row in journal.database.query(sql, [run.id])))
            )
        for name, length in (("early", PAST_THE_LIMIT), ("late", TURNS)):
            figures[f"after {length:,} turns"] = [statistics.median(each) for each in zip(*costs[name], strict=True)]
    print_table("One turn", ["CPU ms", "bytes"], figures, "{:,.1f}")
    for what, early, late in zip(("time", "size"), *figures.values(), strict=True):
        verdict(f"a late turn's {what} over an early one's", late / early, 1.2)


if __name__ == "__main__":
    main()
