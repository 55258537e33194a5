"""The `planboard` command, as a process of its own."""

import json
import subprocess
import sys
from contextlib import contextmanager


def _line(workspace, arguments):
    return [sys.executable, "-m", "planboard", *map(str, arguments), "-w", str(workspace.root)]


def planboard_json(workspace, *arguments):
    """The exit code, and what `--json` printed."""
    done = subprocess.run([*_line(workspace, arguments), "--json"], capture_output=True, text=True, check=False)
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, json.loads(done.stdout)


@contextmanager
def planboard_process(workspace, *arguments):
    with subprocess.Popen(
        _line(workspace, arguments), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()
