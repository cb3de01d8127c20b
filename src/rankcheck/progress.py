"""How long work reports its progress."""

from collections.abc import Callable

# Called with the step's name, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], object]


def silently(step: str, done: int, total: int) -> None:
    """The `Progress` that shows nothing."""
