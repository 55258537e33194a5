"""The `planboard` command, as a process of its own or in this one."""

import json
import subprocess
import sys
from contextlib import contextmanager

from click.testing import CliRunner

from planboard.cli import main


def _line(workspace, arguments):
    return [sys.executable, "-m", "planboard", *map(str, arguments), "-w", str(workspace.root)]


def planboard_json(workspace, *arguments):
    """The exit code, and what `--json` printed."""
    done = subprocess.run([*_line(workspace, arguments), "--json"], capture_output=True, text=True, check=False)
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, json.loads(done.stdout)


def in_process(workspace, *arguments):
    """Far cheaper than a process, where that is not what a test is about."""
    return CliRunner().invoke(main, [*map(str, arguments), "-w", str(workspace.root)], catch_exceptions=False)


def in_process_json(workspace, *arguments):
    result = in_process(workspace, *arguments, "--json")
    return result.exit_code, json.loads(result.stdout)


@contextmanager
def planboard_process(workspace, *arguments):
    with subprocess.Popen(
        _line(workspace, arguments), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()
