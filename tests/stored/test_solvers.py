"""Release 0.1.0 did not record what a solver read. Its archive holds two runs that it wrote.

In `loop`, the solver S follows A and B in lap 1, and A and C in lap 2. In `outer`, step P runs that same plan.
"""

import shutil
from pathlib import Path

from planboard.run.host.runner import Runner
from planboard.store.workspace import Workspace


def test_a_stored_solver_shows_what_its_prompt_held(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("solvers-0.1.0.zip"), tmp_path)
    runner = Runner.of(Workspace.open(tmp_path))
    for run_id in ("loop", "outer"):
        solvers = [record for _, record in runner.load(run_id).walk() if record["id"] == "S"]
        assert [each["gathered"] for each in solvers] == [[["A", 1], ["B", 1]], [["A", 2], ["C", 2]]]
        for solver in solvers:
            prompt = str(solver["calls"][""]["attempts"])
            assert [each for each in "ABC" if f"#{each} = " in prompt] == [each for each, _ in solver["gathered"]]
