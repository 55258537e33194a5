import socket

import pytest

from planboard.plan.errors import StepError
from planboard.tools.context import CallContext
from planboard.tools.loop import submit
from planboard.tools.services import network
from planboard.tools.toolbox import Toolbox
from tests.servers import OpenAIServer, configure


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(network, "FIRST_PAUSE", 0.001)


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """However wrong the code under test may be, it cannot connect beyond 127.0.0.1."""
    connect, beyond = socket.socket.connect, []

    def guarded(self, address):
        if address[0] != "127.0.0.1":
            beyond.append(address)
            raise OSError("not loopback")
        return connect(self, address)

    monkeypatch.setattr(socket.socket, "connect", guarded)
    yield
    assert not beyond


@pytest.fixture
def toolbox(workspace):
    toolbox = Toolbox(workspace)
    yield toolbox
    toolbox.close()


@pytest.fixture
def context():
    return CallContext()


@pytest.fixture
def call(toolbox, context):
    def listed_then_called(tool, /, **args):
        toolbox.catalog()  # as each run and each page does
        return submit(toolbox.call(tool, args, context)).result()

    return listed_then_called


@pytest.fixture
def failure(call):
    """The message with which a call fails, which must be one line."""

    def message(tool, /, **args):
        with pytest.raises(StepError) as raised:
            call(tool, **args)
        assert "\n" not in str(raised.value)
        return str(raised.value)

    return message


@pytest.fixture
def model(workspace):
    with OpenAIServer() as server:
        configure(workspace.root, server)
        yield server


@pytest.fixture
def add_settings(workspace):
    def add(text):
        with workspace.settings_file.open("a", encoding="utf-8") as file:
            file.write(f"{text}\n")

    return add


@pytest.fixture
def dead_port():
    """A loopback port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
