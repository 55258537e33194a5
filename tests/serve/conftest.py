import pytest

from planboard import examples
from planboard.store.workspace import Workspace
from tests.support.serving import Served

PLANS = {
    "echo": """
description: Says it again.
inputs: {text: null, times: 1}
steps: [{id: say, tool: note, args: "#text x#times"}]
""",
    "colour": "steps: [{id: which, tool: ask, args: {question: Which colour, choices: [red, blue]}}]",
    "gated": """
inputs: {gate: null}
steps:
  - {id: first, tool: note, args: "before #gate"}
  - {id: held, tool: gate, args: ["#gate", "#first"]}
""",
    "needy": 'inputs: {file: null}\nsteps: [{id: open, tool: needs_file, args: "#file"}]',
    "broken": "steps:\n  - id: a\n    tool: calculatr\n",
    "退款 审批": "inputs: {金额: 5}\nsteps: [{id: a, tool: calculator, args: '#金额 * 2'}]",
}


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    workspace = Workspace.open(tmp_path_factory.mktemp("served") / "workspace")
    for name in ("letter-case", "refund-approval"):
        examples.install(workspace, name)
    with Served(workspace) as server:
        for name, text in PLANS.items():
            server.write(name, text)
        yield server
