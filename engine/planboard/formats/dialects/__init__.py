"""The other ways of writing a plan, which open as plans but are saved as plan files."""

from .detect import QUOTED, read_dialect, read_sentences, read_steps

__all__ = ["QUOTED", "read_dialect", "read_sentences", "read_steps"]
