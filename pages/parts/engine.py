"""The workspace that this server shows, and its runner."""

from functools import cache

from planboard.run.runner import Runner
from planboard.store.workspace import Workspace


@cache
def workspace() -> Workspace:
    return Workspace.open()


def runner() -> Runner:
    return Runner.of(workspace())
