"""Parsing Python on any thread."""

import ast
import threading

_lock = threading.RLock()


def syntax_tree(source: str | bytes, filename: str = "<unknown>") -> ast.Module:
    """In Python 3.11, `ast.parse` raises SystemError if another thread parses meanwhile."""
    with _lock:
        return ast.parse(source, filename)


def literal(source: str) -> object:
    with _lock:
        return ast.literal_eval(source)
