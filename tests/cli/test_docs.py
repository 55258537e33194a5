import re
from pathlib import Path

import pytest

from planboard.cli import main

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("name", sorted(main.commands))
def test_each_command_and_option_is_in_the_manual(name):
    row = next(line for line in (DOCS / "command-line.md").read_text().splitlines() if line.startswith(f"| `{name}"))
    options = [each.opts for each in main.commands[name].params if each.opts[0].startswith("-")]
    assert [opts for opts in options if opts[0] not in ("-w", "--json") and not any(each in row for each in opts)] == []


def test_the_python_example_prints_what_the_manual_says(capsys):
    examples = re.findall(r"```python\n(.*?)```.*?```text\n(.*?)```", (DOCS / "python.md").read_text(), re.DOTALL)
    names = {}
    assert examples
    for code, printed in examples:
        exec(code, names)
        assert capsys.readouterr().out == printed
