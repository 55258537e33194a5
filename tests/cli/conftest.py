import json

import pytest

from tests.support.command import in_process


@pytest.fixture
def cli(workspace):
    """Runs a command in this process. With `--json`, the result has the parsed output as `json`."""

    def invoke(*arguments):
        result = in_process(workspace, *arguments)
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
