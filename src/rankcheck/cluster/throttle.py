"""How much is asked of the cluster at once."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from queue import SimpleQueue
from typing import TypeVar

from rankcheck.errors import InputError

MAX_BATCH_BYTES = 4 << 20
MAX_CONCURRENCY = 64

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Limits:
    batch_size: int
    concurrency: int
    max_qps: float | None

    def __post_init__(self) -> None:
        if self.batch_size < 1:
            raise InputError(f"The batch size is {self.batch_size}. Give 1 or more.")
        if not 1 <= self.concurrency <= MAX_CONCURRENCY:
            raise InputError(f"The concurrency is {self.concurrency}. Give 1 to {MAX_CONCURRENCY}.")
        if self.max_qps is not None and not self.max_qps > 0:
            raise InputError(f"The limit on searches per second is {self.max_qps:g}. Give more than 0.")

    def batches(self, items: Iterable[T], weigh: Callable[[T], int]) -> Iterator[list[T]]:
        # Under a rate limit, a call holds at most a second's worth.
        most = min(self.batch_size, max(1, (self.max_qps or self.batch_size) // 1))
        batch: list[T] = []
        size = 0
        for item in items:
            weight = weigh(item)
            if batch and (len(batch) >= most or size + weight > MAX_BATCH_BYTES):
                yield batch
                batch, size = [], 0
            batch.append(item)
            size += weight
        if batch:
            yield batch


class StoppedError(Exception):
    """The run that this worker serves has ended."""


class RateLimiter:
    """Spaces out searches across threads, and ends their work once stopped."""

    def __init__(self, per_second: float | None) -> None:
        self._interval = 1 / per_second if per_second else 0.0
        self._free_at = 0.0
        self._lock = threading.Lock()
        self._stopped = threading.Event()

    def wait(self, searches: int) -> None:
        with self._lock:
            now = time.monotonic()
            start = max(now, self._free_at)
            self._free_at = start + searches * self._interval
        self.sleep(start - now)

    def sleep(self, seconds: float) -> None:
        if self._stopped.wait(seconds):
            raise StoppedError

    def stop(self) -> None:
        self._stopped.set()


def in_parallel(work: Callable[[T], R], items: Iterable[T], workers: int) -> Iterator[R]:
    """Results as they come. After an error no more work starts, and it is raised once the work in hand is in."""
    pending, lock, stop = iter(items), threading.Lock(), threading.Event()
    finished: SimpleQueue[list[R] | None] = SimpleQueue()
    errors: list[Exception] = []

    def serve() -> None:
        try:
            while not stop.is_set():
                with lock:
                    item = next(pending)
                finished.put([work(item)])
        except StopIteration:
            pass
        except Exception as error:
            errors.append(error)
            stop.set()
        finally:
            finished.put(None)

    # Daemons, unlike an executor's threads, let Ctrl-C end the program while a call is still waiting.
    for _ in range(workers):
        threading.Thread(target=serve, daemon=True).start()
    try:
        for _ in range(workers):
            while results := finished.get():
                yield from results
    finally:
        stop.set()
    if errors:
        raise errors[0]
