"""Kills the process that runs plans, over and over. Run `python -m bench.chaos [--kills N] [--seed N] [--tabs]`."""

import argparse
import itertools
import multiprocessing
import random
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from planboard.plan.errors import InputError
from planboard.run.host.runner import Runner
from planboard.run.model.records import FINISHED
from planboard.store.journal import UnknownRun
from planboard.store.workspace import Workspace
from tests.servers.openai import OpenAIServer

from .agents import AgentAudit
from .figures import print_table
from .mixed import Audit, Findings, approve_what_waits

RUNS_AT_ONCE = 4
STUCK_SECONDS = 120
SLOW_IMPORTS = ["bench.mixed", "planboard.run.host.graph", "planboard.run.core.sources.planner"]
SLOW_IMPORTS += [
    "planboard.formats.dialects.detect",
    "openai",
    "httpcore2",
    "anyio._backends._asyncio",
    "genai_prices.data",
]


def see_through(root: Path, plans: dict[str, Any]) -> None:
    """What a patient person does: start each run, approve what waits, and resume what was interrupted."""
    runner = Runner.of(Workspace.open(root))

    def finish(run_id: str) -> None:
        runner.start(plans[run_id], run_id=run_id)
        while runner.wait(run_id).status not in FINISHED:
            approve_what_waits(runner, run_id)
            if runner.summary(run_id).status == "interrupted":
                with suppress(InputError):  # an approval has set it going
                    runner.send(run_id, {"do": "resume"})
            time.sleep(0.002)

    with ThreadPoolExecutor(len(plans)) as pool:
        list(pool.map(finish, plans))


def kill_over_and_over(workspace: Workspace, kills: int, seed: int) -> Findings:
    with OpenAIServer() as model:
        return _kill(AgentAudit(workspace, longest_call=0.02, model=model), workspace, kills, seed)


def _kill(audit: Audit, workspace: Workspace, kills: int, seed: int) -> Findings:
    rng, seeds = random.Random(seed), itertools.count(seed * 100_000)
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(SLOW_IMPORTS)
    plans: dict[str, Any] = {}
    while kills or plans:
        while kills and len(plans) < RUNS_AT_ONCE:
            plans.update([audit.new_plan(next(seeds))])
        # Counted in calls, so that a slow machine gets as far as a fast one. With none, the kill hits the recovery.
        more_calls = rng.choice([0, 0, 1, 2, 4, 8]) if kills else sys.maxsize
        enough, deadline = len(audit.calls()) + more_calls, time.monotonic() + STUCK_SECONDS
        child = processes.Process(target=see_through, args=(workspace.root, plans))
        child.start()
        try:
            while child.is_alive() and len(audit.calls()) < enough:
                assert time.monotonic() < deadline, f"Stuck: {audit.runner.runs(limit=20)}"
                time.sleep(0.003)
            child.join(rng.uniform(0, 0.04 if more_calls else 0.2))
        finally:
            child.kill()
            child.join()
        assert child.exitcode <= 0, "The process failed by itself."
        kills -= child.exitcode < 0
        for run_id in list(plans):
            with suppress(UnknownRun):  # killed before it was started
                audit.note_committed(run_id)
                if audit.runner.read(run_id).status in FINISHED:
                    del plans[run_id]
                elif rng.random() < 0.5:  # otherwise the next process must recover it, and may be killed as it does
                    audit.try_to_open(run_id)
    return audit.conclude()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tabs", action="store_true", help="Instead, watch 20 runs at once in as many tabs.")
    options, began = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace.open(Path(folder) / "workspace")
        if options.tabs:
            from .tabs import crowd

            crowd(workspace)
            return
        found = kill_over_and_over(workspace, options.kills, options.seed)
    print_table(f"{options.kills} kills in {time.monotonic() - began:.0f} s", ["count"], found.rows(), "{:,}")
    sys.exit("\n".join(itertools.chain(*found.faults.values())) or 0)


if __name__ == "__main__":
    main()
