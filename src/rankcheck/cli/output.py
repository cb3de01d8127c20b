"""The options of every verb that gives a run or a comparison, and what is done with them."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from rankcheck.cli import exits
from rankcheck.cli.attempt import Attempt, failure_message, unmeasured_run
from rankcheck.cli.messages import print_report, say, with_options
from rankcheck.cli.output_files import why_unwritable, write_outputs
from rankcheck.errors import ClusterError, InputError
from rankcheck.files import StrPath
from rankcheck.wording import count

if TYPE_CHECKING:
    from rankcheck.comparison.model import Comparison
    from rankcheck.report.sources import Reportable
    from rankcheck.report.view import View
    from rankcheck.runs.run import Run
    from rankcheck.suite.model import QuerySet
    from rankcheck.workflows.history import History


class _RefusedOutputError(InputError):
    """The outputs themselves are at fault, so not even the failure is written to them."""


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
            if obstacle := why_unwritable(path):
                raise _RefusedOutputError(f"{path}: cannot be written: {obstacle}. Choose another place.")
            if path.exists() and any(given and Path(given).exists() and path.samefile(given) for given in inputs):
                raise _RefusedOutputError(
                    f"{path}: is also an input, and writing the output would destroy it. Choose another name."
                )

    def publish(self, result: "Run | Comparison", *, store_run: bool = False) -> int:
        """Write the files, print the result, and return the exit code.

        With `store_run`, a `.json` file holds the candidate of a comparison, not the comparison.
        """
        view = _command_view(result)
        written = write_outputs(view, self.output, store_run)
        self._print(view)
        if not view.passed:
            return exits.GATE_FAILED if view.complete else exits.NOT_MEASURED
        return exits.FINE if written else exits.BAD_INPUT

    def show(self, result: "Reportable") -> int:
        """As `publish`, for something measured earlier: the exit code says only whether the files were written."""
        view = _command_view(result)
        written = write_outputs(view, self.output, store_run=False)
        self._print(view)
        return exits.FINE if written else exits.BAD_INPUT

    @contextmanager
    def guard(self, suite: "QuerySet | None" = None, history: "History | None" = None) -> Iterator[Attempt]:
        """Around the work, with `publish` after it. If the work raises, no output is left saying that all is well."""
        attempt = Attempt(suite, history)
        try:
            with redirect_stdout(sys.stderr):  # what a user's function prints must not spoil the JSON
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
        message = failure_message(error)
        run = partial or unmeasured_run(attempt.suite, message)
        # A mistyped command must not cost a stored run or table, nor start a history.
        tried = partial is not None or isinstance(error, ClusterError)
        if attempt.history and (tried or attempt.history.folder.is_dir()):
            with suppress(InputError):  # the error that is on its way says more
                attempt.history.add(run)
        known = [path for path in self.output if path.suffix.lower() in FORMATS]
        view = View(run, problem=message, reword=with_options)
        write_outputs(
            view, [path for path in known if tried or FORMATS[path.suffix.lower()].shows_status], store_run=True
        )
        if not attempt.run and (partial or (tried and self.format == "json")):
            self._print(view)

    def _print(self, view: "View") -> None:
        from rankcheck.report import json, terminal

        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        print_report(json.render(view) if self.format == "json" else terminal.render(view, colour=colour), self.format)


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class OutputWithSheet(Output):
    unrated: Annotated[
        Path | None, Parameter(help="A .csv or .xlsx sheet of the unjudged hits to write, the most decisive first.")
    ] = None

    def check(self, *inputs: StrPath | None) -> None:
        super().check(*inputs)
        if self.unrated is None:
            return
        from rankcheck.report.unrated import check_sheet

        try:
            check_sheet(self.unrated)
        except InputError as error:
            raise _RefusedOutputError(*error.problems) from None
        if obstacle := "it is also an --output" if self.unrated in self.output else why_unwritable(self.unrated):
            raise _RefusedOutputError(f"{self.unrated}: cannot be written: {obstacle}. Choose another place.")

    def publish(self, result: "Run | Comparison", *, store_run: bool = False) -> int:
        code = super().publish(result, store_run=store_run)
        if self.unrated is None:
            return code
        from rankcheck.report.unrated import write_unrated

        try:
            say(wrote_sheet(write_unrated(result, self.unrated), self.unrated))
        except InputError as error:
            say(f"Error: {error}")
            return code or exits.BAD_INPUT
        return code


def _command_view(result: "Reportable") -> "View":
    from rankcheck.report.sources import view_of

    return replace(view_of(result), reword=with_options)


def wrote_sheet(hits: int, path: Path) -> str:
    advice = " Fill in `grade`, and add the file to the suite's `judgments`." if hits else ""
    return f"Wrote {count(hits, 'unjudged hit')} to {path}.{advice}"
