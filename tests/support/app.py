"""The real app in a process of its own."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import httpx2
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

ROOT = Path(__file__).parents[2]
STREAMLIT_RUN = (sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"), "--server.port")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def button(page, name):
    """A Streamlit button, whose accessible name also holds that of its icon."""
    return page.get_by_role("button").filter(has=page.get_by_text(name, exact=True))


class AppServer:
    """`command` is followed by the port. After `kill`, `start` serves the same workspace on the same port."""

    def __init__(self, workspace, *, command=STREAMLIT_RUN, env=None):
        self.workspace = workspace
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = workspace.root.parent / f"app-{self.port}.log"
        self.command = [*command, str(self.port)]
        self.env = {"PLANBOARD_WORKSPACE": str(workspace.root), "STREAMLIT_SERVER_HEADLESS": "true", **(env or {})}

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command, cwd=self.log.parent, env=os.environ | self.env, stdout=log, stderr=subprocess.STDOUT
            )
        try:
            self._wait_until_healthy()
        except BaseException:
            self.kill()
            raise
        return self

    @retry(retry=retry_if_exception_type(httpx2.HTTPError), stop=stop_after_delay(90), wait=wait_fixed(0.1))
    def _wait_until_healthy(self):
        assert self.process.poll() is None, self.log.read_text()
        httpx2.get(f"{self.url}/_stcore/health", trust_env=False).raise_for_status()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
