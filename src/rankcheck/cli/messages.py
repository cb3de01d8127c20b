"""Results on stdout; messages and progress on stderr."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from rankcheck.wording import printable, without_credentials

# The library names its arguments, as in `batch_size=`. Those whose option is not just their name with dashes:
_OPTIONS = {
    "baseline_cluster=": "--baseline-url",
    "columns=": "--column",
    "confirm=False": "--no-confirm",
    "labels=": "--label",
    "metrics=": "--metric",
    "overwrite=True": "--force",
    "verify=False": "--insecure",
}
_QUOTED_OR_ARGUMENT = re.compile(r'"(?:[^"\\\n]|\\.)*"|`(?P<argument>(?P<name>[a-z][a-z_]*)=(?:True|False)?)`')


def with_options(message: str) -> str:
    """A message of the library, in the command's words. What it quotes is the user's text, and stays."""

    def reword(found: re.Match[str]) -> str:
        if found["argument"] is None:
            return found[0]
        return _OPTIONS.get(found["argument"]) or f"--{found['name'].replace('_', '-')}"

    return _QUOTED_OR_ARGUMENT.sub(reword, message)


def say(message: str) -> None:
    lines = with_options(without_credentials(message)).split("\n")
    with suppress(OSError):  # the terminal may be gone, and clean-up must go on
        print("\n".join(map(printable, lines)), file=sys.stderr, flush=True)


def print_report(text: str, format: str) -> None:
    if format == "json":
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())  # JSON is UTF-8 in every locale
        return
    encoding = sys.stdout.encoding or "utf-8"
    if not "→".encode(encoding, "ignore"):
        text = text.replace("→", "->")
    sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))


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
