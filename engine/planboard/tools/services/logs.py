"""Keeping the secrets of open workspaces out of log records."""

import logging
import traceback
from functools import cache
from typing import Any

from .secrets import remove_known


def clean_record(record: logging.LogRecord) -> bool:
    """A filter for one logger, which lets every record through."""
    try:
        message = record.getMessage()
    except Exception:
        return True  # the handler reports a bad format
    if (clean := remove_known(message)) != message:
        record.msg, record.args = clean, ()
    if record.exc_info and record.exc_info[1]:
        trace = "".join(traceback.format_exception(record.exc_info[1])).rstrip()
        if (clean := remove_known(trace)) != trace:
            record.exc_info, record.exc_text = None, clean
    return True


@cache
def guard_logs() -> None:
    """Clean the records of every logger. This is for Planboard's own processes, not for a program that imports it."""
    make = logging.getLogRecordFactory()

    def cleaned(*args: Any, **kwargs: Any) -> logging.LogRecord:
        clean_record(record := make(*args, **kwargs))
        return record

    logging.setLogRecordFactory(cleaned)
