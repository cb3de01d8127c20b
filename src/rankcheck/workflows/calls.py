"""Call a user's function for many items: plain or async, a few at a time, and none for too long."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextvars import copy_context
from functools import cache
from queue import Empty, SimpleQueue
from typing import TypeVar

# A plain call cannot be stopped. Past this many that are still running after their timeout, no more are made.
MAX_ABANDONED = 32

T = TypeVar("T")
R = TypeVar("R")


class StuckError(Exception):
    """Too many calls have not returned."""


def call_each(
    function: Callable[[T], R], items: Sequence[T], concurrency: int, timeout: float
) -> Iterator[tuple[T, R | BaseException]]:
    """Each item with its result or exception, as they come."""
    jobs: SimpleQueue[int | None] = SimpleQueue()
    finished: SimpleQueue[tuple[int, R | BaseException]] = SimpleQueue()
    context = copy_context()  # the caller's, such as its tenant or its feature flags

    def serve() -> None:
        while (position := jobs.get()) is not None:
            try:
                finished.put((position, context.copy().run(function, items[position])))
            except BaseException as error:  # also `sys.exit()`, which would end this thread unheard
                finished.put((position, error))

    deadlines: dict[int, float] = {}  # the earliest first
    abandoned: set[int] = set()
    workers = started = 0
    try:
        while deadlines or started < len(items):
            while len(deadlines) < concurrency and started < len(items):
                if workers <= len(deadlines) + len(abandoned):
                    # A daemon, so that a call that hangs does not keep the program from ending.
                    threading.Thread(target=serve, daemon=True).start()
                    workers += 1
                deadlines[started] = time.monotonic() + timeout
                jobs.put(started)
                started += 1
            oldest = next(iter(deadlines))
            try:
                position, result = finished.get(timeout=max(0, deadlines[oldest] - time.monotonic()))
            except Empty:
                del deadlines[oldest]
                abandoned.add(oldest)
                yield items[oldest], TimeoutError(f"no answer within {timeout:g} s")
                if len(abandoned) >= MAX_ABANDONED:
                    raise StuckError from None
                continue
            abandoned.discard(position)
            if deadlines.pop(position, None) is not None:
                yield items[position], result
    finally:
        for _ in range(workers):
            jobs.put(None)


def awaited(result: Awaitable[R], timeout: float) -> R:
    """Its value, from a thread of `call_each`. It is cancelled at its timeout."""

    async def wait() -> R | BaseException:
        try:
            async with asyncio.timeout(timeout) as limit:
                return await result
        except TimeoutError:
            if limit.expired():
                raise TimeoutError(f"no answer within {timeout:g} s") from None
            raise
        except (SystemExit, KeyboardInterrupt) as error:  # raised here, they would stop the loop for all later calls
            return error

    with _starting:
        loop = _event_loop()
    outcome = asyncio.run_coroutine_threadsafe(wait(), loop).result()
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome


_starting = threading.Lock()


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """One for the whole program, since async clients bind to theirs; in a thread, since a notebook's is running."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
