"""`planboard serve` in a process of its own."""

import json
import subprocess
import sys
from contextlib import contextmanager

import httpx2
from dotenv import dotenv_values

from tests.run.support import Bench


class Served(Bench):
    """`http` carries the token. `runner` is this process's, as the app's would be."""

    def __init__(self, workspace):
        super().__init__(workspace)
        self.log = workspace.root.parent / "serve.log"
        line = [sys.executable, "-m", "planboard", "serve", "--port", "0", "--json", "-w", str(workspace.root)]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(line, stdout=subprocess.PIPE, stderr=log)
        with self.process.stdout as said:
            self.url = json.loads(said.readline())["url"]
        self.token = dotenv_values(workspace.env_file)["PLANBOARD_API_TOKEN"]
        self.headers = {"Authorization": f"Bearer {self.token}"}
        self.http = httpx2.Client(base_url=self.url, headers=self.headers, timeout=120, trust_env=False)

    def write(self, name, text):
        (self.workspace.plans / f"{name}.yaml").write_text(text, encoding="utf-8")

    def post(self, plan, inputs=None, *, key=None, wait=60):
        headers = {"Idempotency-Key": key} if key else {}
        return self.http.post(
            f"/plans/{plan}/runs", json={"inputs": inputs or {}}, params={"wait": wait}, headers=headers
        )

    @contextmanager
    def events(self, run_id, after=None):
        headers = {} if after is None else {"Last-Event-ID": str(after)}
        with self.http.stream("GET", f"/runs/{run_id}/events", headers=headers) as stream:
            assert stream.headers["content-type"].startswith("text/event-stream")
            yield iter(httpx2.EventSource(stream))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()
        self.process.kill()
        self.process.wait()
        assert "Traceback" not in self.log.read_text(), self.log.read_text()
