"""Clean-up that runs when a signal ends the program, and that a further signal cannot cut short."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from types import FrameType, TracebackType

_SIGNALS = [member for member in signal.Signals if member.name in ("SIGINT", "SIGTERM", "SIGHUP")]
# After this long a signal gets through, so that a cluster which hangs cannot trap the user.
HOLD_SECONDS = 30
# A closing terminal sends SIGHUP twice. The second must not land while the first is on its way to the clean-up.
_ECHO_SECONDS = 1


class _SignalGuard:
    """Stands before the program's own handlers while anything needs cleaning up. For the main thread only."""

    def __init__(self) -> None:
        self._handlers: dict[int, Callable[[int, FrameType | None], object] | int] = {}
        self._users = 0
        self._held: list[int] = []
        self._holding_until = self._ignoring_until = 0.0

    @contextmanager
    def installed(self) -> Iterator[None]:
        self._users += 1
        try:
            for number in _SIGNALS:
                handler = signal.getsignal(number)
                if handler is not None and handler not in (signal.SIG_IGN, self._handle):
                    self._handlers[number] = handler
                    signal.signal(number, self._handle)
            yield
        finally:
            self._users -= 1
            self._ignoring_until = 0.0  # the clean-up is over, so the next signal is a new one
            if not self._users:
                for number in _SIGNALS:
                    if signal.getsignal(number) == self._handle:
                        signal.signal(number, self._handlers[number])

    @contextmanager
    def holding(self) -> Iterator[None]:
        outer = self._holding_until
        self._holding_until = outer or time.monotonic() + HOLD_SECONDS
        try:
            with self.installed():
                yield
        finally:
            self._holding_until = outer
            if not outer:
                held, self._held = self._held, []
                for number in held:
                    signal.raise_signal(number)

    def _handle(self, number: int, frame: FrameType | None) -> None:
        handler, now = self._handlers[number], time.monotonic()
        if now < self._holding_until:
            self._held.append(number)
        elif not callable(handler):
            _clean_up_and_die(number)
        elif now >= self._ignoring_until:
            self._ignoring_until = now + _ECHO_SECONDS
            handler(number, frame)
            self._ignoring_until = 0.0  # it raised nothing, so the program goes on


class _CleanupStack(ExitStack):
    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> bool:
        with uninterrupted():
            return bool(super().__exit__(kind, error, traceback))


_guard = _SignalGuard()
_open_stacks: list[ExitStack] = []


def _clean_up_and_die(number: int) -> None:
    with uninterrupted():
        try:
            for stack in _open_stacks[::-1]:
                stack.close()
        finally:
            # An exception could be caught, and the program would outlive a signal that was meant to end it.
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)


def _on_main_thread(context: Callable[[], AbstractContextManager[None]]) -> AbstractContextManager[None]:
    return context() if threading.current_thread() is threading.main_thread() else nullcontext()


def uninterrupted() -> AbstractContextManager[None]:
    """Ctrl-C, SIGTERM and SIGHUP wait until the block ends."""
    return _on_main_thread(_guard.holding)


@contextmanager
def cleanup_stack() -> Iterator[ExitStack]:
    """An ExitStack that SIGTERM and SIGHUP unwind too, unless the program handles or ignores them itself."""
    stack = _CleanupStack()
    _open_stacks.append(stack)
    try:
        with _on_main_thread(_guard.installed), stack:
            yield stack
    finally:
        _open_stacks.remove(stack)
