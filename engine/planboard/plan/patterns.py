"""Regular expressions that users write, within bounds on memory and time."""

import re
import time
from functools import lru_cache

import regex

from .errors import StepError
from .limits import REGEX_SECONDS
from .values import quote

_PATTERN_PART = re.compile(r"\\.|\[\^?\]?(?>(?:\\.|[^\]\\])*)\]?|\{([0-9]{1,12})(?:,[0-9]*)?\}|.", re.DOTALL)
LONGEST_PATTERN = 20_000
_FAIR_SHARE = 0.8
_MOST_ALLOWED = 100 * REGEX_SECONDS


def is_found(pattern: str, text: str) -> bool:
    if reason := pattern_refusal(pattern):
        raise StepError(f"{quote(pattern)} cannot be used as a regular expression: {reason}.")
    # The library's timeout counts the CPU time of the whole process. So if other threads used much of it, the search
    # gets a longer one, until this thread has had its own share.
    allowed = REGEX_SECONDS
    while True:
        started = time.thread_time()
        try:
            return regex.search(pattern, text, timeout=allowed, concurrent=True) is not None
        except TimeoutError as error:
            share = (time.thread_time() - started) / REGEX_SECONDS
            if share > _FAIR_SHARE or allowed > _MOST_ALLOWED:
                raise StepError(f"The regular expression {quote(pattern)} took over {REGEX_SECONDS:g} s.") from error
            allowed /= max(share, 0.1)


@lru_cache(maxsize=4096)
def pattern_refusal(pattern: str) -> str | None:
    if _written_out_length(pattern) > LONGEST_PATTERN:
        return f"with its counts written out, it is over {LONGEST_PATTERN:,} characters long"
    try:
        regex.compile(pattern)
    except (regex.error, ValueError, KeyError) as error:
        return str(error)
    except RecursionError:
        return "it is nested too deeply"
    return None


def _written_out_length(pattern: str) -> int:
    """Compiling writes `x{1000}` out, so a short pattern with nested counts could fill the memory."""
    open_groups, length, last = [], 0, 0
    for part in _PATTERN_PART.finditer(pattern):
        if part[0] == "(":
            open_groups.append(length)
        elif part[0] == ")" and open_groups:
            last = length - open_groups.pop()
        else:
            added = last * max(int(part[1]) - 1, 0) if part[1] else 1
            length, last = length + added, last + added if part[1] else 1
        if length > LONGEST_PATTERN:
            break
    return length
