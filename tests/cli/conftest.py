import json

import pytest
from click.testing import CliRunner

from planboard.cli import main


@pytest.fixture
def cli(workspace):
    """Runs a command in this process. With `--json`, the result has the parsed output as `json`."""

    def invoke(*arguments):
        result = CliRunner().invoke(main, [*map(str, arguments), "-w", str(workspace.root)], catch_exceptions=False)
        if "--json" in arguments:
            result.lines = [json.loads(line) for line in result.stdout.splitlines()]
            result.json = result.lines[0]
        return result

    return invoke


@pytest.fixture
def file(tmp_path):
    def write(text, name="plan.yaml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write
