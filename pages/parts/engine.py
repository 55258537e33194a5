"""The workspace that this server shows, and its runner."""

from functools import cache

from planboard.run.host.runner import Runner
from planboard.serve.sign_in import SignIn
from planboard.store.workspace import Workspace


@cache
def workspace() -> Workspace:
    return Workspace.open()


@cache
def sign_in() -> SignIn | None:
    """As it was set up when the server started."""
    return SignIn.of(workspace())


def runner() -> Runner:
    return Runner.of(workspace())
