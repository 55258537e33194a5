"""Ctrl-C. It raises no KeyboardInterrupt, which could strike any line of any library, and end in a traceback."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def end_at_interrupt() -> None:
    """Have Ctrl-C end the process at once. All that Planboard stores is safe from that, as from a crash."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def on_interrupt(stop: Callable[[], object], *, is_service: bool = False) -> Iterator[None]:
    """Inside the block the first Ctrl-C calls `stop`, and the next ends the process. A service takes SIGTERM too."""
    numbers = [signal.SIGINT, signal.SIGTERM] if is_service else [signal.SIGINT]
    is_ignored = not is_service and signal.getsignal(signal.SIGINT) is signal.SIG_IGN  # as for a shell's `&`
    if is_ignored or threading.current_thread() is not threading.main_thread():
        numbers = []

    def handle(*_: object) -> None:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
        threading.Thread(target=stop).start()  # the line that was interrupted may hold a lock that `stop` needs

    before = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
