"""The options of every verb that gives a run or a comparison, and what is done with them."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from rankcheck.cli import exits
from rankcheck.cli.messages import say, without_credentials
from rankcheck.errors import ClusterError, InputError, RankcheckError
from rankcheck.files import StrPath, read_bytes, write_atomically

if TYPE_CHECKING:
    from rankcheck.history import History
    from rankcheck.report.sources import Reportable
    from rankcheck.report.view import View
    from rankcheck.run import Run
    from rankcheck.suite.model import Yardstick


class _RefusedOutputError(InputError):
    """The outputs themselves are at fault, so not even the failure is written to them."""


@dataclass
class Attempt:
    """What is known so far, for the report of a failure. Set `suite` as soon as it is loaded."""

    suite: "Yardstick | None" = None
    history: "History | None" = None
    run: "Run | None" = None  # measured, and not yet compared


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class Output:
    output: Annotated[
        tuple[Path, ...],
        Parameter(
            name=["--output", "-o"],
            help="A file to write; repeatable: .json .html .md .xml .csv .prom .trec.",
            consume_multiple=False,
            show_default=False,
        ),
    ] = ()
    format: Annotated[Literal["text", "json"], Parameter(help="What to print on stdout.")] = "text"

    def check(self, *inputs: StrPath | None) -> None:
        """Before any work: refuse an unknown suffix, a place that cannot be written, or one of the inputs."""
        from rankcheck.report.formats import format_of

        for path in self.output:
            try:
                format_of(path)
            except InputError as error:
                raise _RefusedOutputError(*error.problems) from None
            if obstacle := _obstacle(path):
                raise _RefusedOutputError(f"{path}: cannot be written: {obstacle}. Choose another place.")
            if path.exists() and any(given and Path(given).exists() and path.samefile(given) for given in inputs):
                raise _RefusedOutputError(
                    f"{path}: is also an input, and writing the output would destroy it. Choose another name."
                )

    def publish(self, result: "Reportable", *, store_run: bool = False) -> int:
        """Write the files, print the result, and return the exit code.

        With `store_run`, a `.json` file holds the candidate of a comparison, not the comparison.
        """
        from rankcheck.report.sources import view_of

        view = view_of(result)
        written = _write(view, self.output, store_run)
        self._print(view)
        if not view.passed:
            return exits.GATE_FAILED if view.complete else exits.NOT_MEASURED
        return exits.FINE if written else exits.BAD_INPUT

    def show(self, result: "Reportable") -> int:
        """As `publish`, for something measured earlier: the exit code says only whether the files were written."""
        from rankcheck.report.sources import view_of

        view = view_of(result)
        written = _write(view, self.output, store_run=False)
        self._print(view)
        return exits.FINE if written else exits.BAD_INPUT

    @contextmanager
    def guard(self, suite: "Yardstick | None" = None, history: "History | None" = None) -> Iterator[Attempt]:
        """Around the work, with `publish` after it. If the work raises, no output is left saying that all is well."""
        attempt = Attempt(suite, history)
        try:
            yield attempt
        except _RefusedOutputError:
            raise
        except (Exception, KeyboardInterrupt) as error:
            self._report_failure(attempt, error)
            raise

    def _report_failure(self, attempt: Attempt, error: BaseException) -> None:
        from rankcheck.report.formats import FORMATS
        from rankcheck.report.view import View

        partial: Run | None = attempt.run or getattr(error, "run", None)
        message = _told(error)
        run = partial or _unmeasured(attempt.suite, message)
        # A mistyped command must not cost a stored run or table, nor start a history.
        tried = partial is not None or isinstance(error, ClusterError)
        if attempt.history and (tried or attempt.history.folder.is_dir()):
            with suppress(InputError):  # the error that is on its way says more
                attempt.history.add(run)
        known = [path for path in self.output if path.suffix.lower() in FORMATS]
        view = View(run, problem=message)
        _write(view, [path for path in known if tried or FORMATS[path.suffix.lower()].shows_status], store_run=True)
        if not attempt.run and (partial or (tried and self.format == "json")):
            self._print(view)

    def _print(self, view: "View") -> None:
        from rankcheck.report import json, terminal

        if self.format == "json":
            sys.stdout.flush()
            sys.stdout.buffer.write(json.render(view).encode())  # JSON is UTF-8 in every locale
            return
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        text, encoding = terminal.render(view, colour=colour), sys.stdout.encoding or "utf-8"
        if not "→".encode(encoding, "ignore"):
            text = text.replace("→", "->")
        sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))


def _obstacle(path: Path) -> str | None:
    try:
        if path.is_dir():
            return "it is a folder"
        if path.exists() and not path.is_file():
            return None  # a pipe or device is written in place
        folder = next(parent for parent in path.resolve().parents if parent.exists())
    except OSError as error:
        return error.strerror
    if not folder.is_dir():
        return f"{folder} is a file, not a folder"
    return None if os.access(folder, os.W_OK | os.X_OK) else f"there is no permission to write in {folder}"


def _told(error: BaseException) -> str:
    if isinstance(error, RankcheckError):
        return without_credentials(str(error))
    return "Interrupted." if isinstance(error, KeyboardInterrupt) else f"rankcheck failed: {type(error).__name__}."


def _unmeasured(suite: "Yardstick | None", message: str) -> "Run":
    from rankcheck.run import Run, Target
    from rankcheck.scoring.metrics import DEFAULT_METRICS
    from rankcheck.suite.model import Suite
    from rankcheck.tally import tally

    if suite is None:
        return Run(format_version=1, scores=dict.fromkeys(DEFAULT_METRICS), queries={}, error=message)
    return tally(suite, {}, error=message, target=Target(name=suite.index) if isinstance(suite, Suite) else None)


def _write(view: "View", paths: Sequence[Path], store_run: bool) -> bool:
    """Whether all were written. One that fails does not stop the others."""
    from rankcheck.report.formats import write_report

    written = True
    for path in paths:
        try:
            if path.suffix.lower() == ".json" and not (view.run if store_run else view).complete:
                _keep_complete_run(path)
            write_report(view.run if store_run and path.suffix.lower() == ".json" else view, path)
        except InputError as error:
            say(f"Error: {error}")
            written = False
    return written


def _keep_complete_run(path: Path) -> None:
    from rankcheck.run import RunSummary

    try:
        complete = path.is_file() and RunSummary.load(path).complete
    except InputError:
        return  # not a run
    if complete:
        kept = path.with_suffix(f".last-complete{path.suffix}")
        write_atomically(kept, read_bytes(path))
        say(f"The complete run that was in {path} is kept as {kept}.")
