"""The script that a tools' process runs. Its argument is the handle of its connection."""

import pickle
import sys
from multiprocessing import connection

if __name__ == "__main__":
    channel = getattr(connection, "PipeConnection", connection.Connection)(int(sys.argv[1]))
    try:
        folder, place, sys.path[:], sys.argv[:] = channel.recv()
    except EOFError:  # Planboard was killed just now
        sys.exit()
    if place:
        from planboard.tools.graphs.server import GraphServer

        GraphServer(channel, folder, pickle.loads(place)).serve()
    else:
        from planboard.tools.host.server import Server

        Server(channel, folder).serve()
