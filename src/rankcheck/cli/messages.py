"""Messages and progress, on stderr."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rankcheck.wording import printable

_URL_CREDENTIALS = re.compile(r"(?<=://)\S*@|(?<=['\"])[\w.-]+:(?!//)[^\s'\"]*@(?=[a-zA-Z]|\d+\.)")


def without_credentials(message: str) -> str:
    return _URL_CREDENTIALS.sub("", message)


def say(message: str) -> None:
    lines = without_credentials(message).split("\n")
    print("\n".join(map(printable, lines)), file=sys.stderr, flush=True)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Gives `progress(step, done, total)`. Only a terminal shows it."""
    if not sys.stderr.isatty():
        yield lambda step, done, total: None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Connecting", total=None)
        yield lambda step, done, total: bar.update(task, description=printable(step), completed=done, total=total)
