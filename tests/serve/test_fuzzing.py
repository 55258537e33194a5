"""Schemathesis, against a server of this test's own."""

import json
import subprocess
import sys

import pytest

from planboard import examples
from tests.support.serving import Served

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth"
# Real ids, so that requests get past the first 404. The stream is that of a run that has ended, so it ends too.
CONFIG = """
[dictionaries.plans]
values = ["echo", "refund-approval", "broken"]
[dictionaries.runs]
values = {runs}
[parameters]
"path.plan" = {{ dictionary = "plans", probability = 0.8 }}
"path.run" = {{ dictionary = "runs", probability = 0.8 }}

[[operations]]
include-operation-id = "stream_events"
parameters = {{ run = "{done}" }}

[[operations]]
include-operation-id = "start_run"
parameters = {{ plan = "refund-approval" }}

[[operations]]
include-operation-id = "answer_wait"
parameters = {{ run = "{waiting}", wait_id = "{wait}" }}
"""


@pytest.mark.long
def test_schemathesis_finds_no_server_error(workspace, tmp_path):
    examples.install(workspace, "refund-approval")
    with Served(workspace) as served:
        served.write("echo", "inputs: {text: null, list: [1], flag: true}\nsteps: [{id: a, tool: text, args: '#text'}]")
        served.write("broken", "steps: [")
        done = served.post("echo", {"text": "a"}).json()["run"]
        waiting, other = (served.post("refund-approval").json() for _ in range(2))
        runs = json.dumps([done, other["run"]])
        config = CONFIG.format(runs=runs, done=done, waiting=waiting["run"], wait=waiting["waits"][0]["id"])
        (tmp_path / "schemathesis.toml").write_text(config)
        ended = subprocess.run(
            [
                *(sys.executable, "-m", "schemathesis.cli", "run", f"{served.url}/openapi.json", "--seed", "1"),
                *("--checks", CHECKS, "--phases", "coverage,fuzzing", "--max-examples", "20"),
                *("--suppress-health-check", "all", "--request-timeout", "120", "--generation-database", "none"),
                *("--header", f"Authorization: Bearer {served.token}"),
            ],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert ended.returncode == 0, ended.stdout + ended.stderr
        assert len(served.runner.runs()) > 20
