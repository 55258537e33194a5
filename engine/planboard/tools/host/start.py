"""The script that a tools' process runs. Its argument is the handle of its connection."""

import importlib.util
import pickle
import sys
from multiprocessing import connection
from typing import Any


def defer_the_api() -> None:
    """Importing any part of `planboard` loads the whole engine. Here that waits until a tool asks for a name of it."""
    spec = importlib.util.find_spec("planboard")
    assert spec and spec.loader
    loader, package = spec.loader, importlib.util.module_from_spec(spec)

    def load(name: str) -> Any:
        if name.startswith("__") and name != "__all__":
            raise AttributeError(name)
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, name)

    vars(package)["__getattr__"] = load
    sys.modules["planboard"] = package


if __name__ == "__main__":
    channel = getattr(connection, "PipeConnection", connection.Connection)(int(sys.argv[1]))
    try:
        folder, place, sys.path[:], sys.argv[:] = channel.recv()
    except EOFError:  # Planboard was killed just now
        sys.exit()
    defer_the_api()
    if place:
        from planboard.tools.graphs.server import GraphServer

        GraphServer(channel, folder, pickle.loads(place)).serve()
    else:
        from planboard.tools.host.server import Server

        Server(channel, folder).serve()
