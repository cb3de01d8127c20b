"""Suites and runs are large and hold no cycles, so Python's search for cycles is wasted on them."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_RARELY = (200_000, 50, 100)


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """By default, that search takes as long as parsing the answers does. The program's own setting is put back."""
    usual = gc.get_threshold()
    if not 0 < usual[0] < _RARELY[0]:  # an outer block, another thread or the program has seen to it
        yield
        return
    gc.set_threshold(*_RARELY)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
