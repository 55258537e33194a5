"""A workspace's tools in processes of their own.

`files`, `pool`, `process` and `family` work in Planboard's process, and `start`, `server`, `calls` and `state` in the
tools'. Ready-made pools (multiprocessing, loky, pebble) give each waiting call a process, or fail all calls with one.
"""

import os

LOADING = "PLANBOARD_LOADING_TOOLS"
"""A variable that holds the tools' folder while its files load."""


def working_directory() -> str:
    """Empty if it has been deleted."""
    try:
        return os.getcwd()
    except FileNotFoundError:
        return ""
