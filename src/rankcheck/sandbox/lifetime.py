"""Clean-up that also runs when the program is terminated."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

_open_stacks: list[ExitStack] = []


def _clean_up_and_die(number: int, _frame: FrameType | None) -> None:
    try:
        for stack in _open_stacks[::-1]:
            stack.close()
    finally:
        # An exception could be caught, and the program would outlive a signal that was meant to end it.
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)


def _swap_handler(old: object, new: "signal._HANDLER") -> None:
    if threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGTERM) == old:
        signal.signal(signal.SIGTERM, new)


@contextmanager
def cleanup_stack() -> Iterator[ExitStack]:
    """An ExitStack that SIGTERM unwinds too, unless the program handles that signal itself."""
    stack = ExitStack()
    _open_stacks.append(stack)
    try:
        with stack:
            _swap_handler(signal.SIG_DFL, _clean_up_and_die)
            yield stack
    finally:
        _open_stacks.remove(stack)
        if not _open_stacks:
            _swap_handler(_clean_up_and_die, signal.SIG_DFL)
