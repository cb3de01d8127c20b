"""`rankcheck run`."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from rankcheck.cli.attempt import Attempt
from rankcheck.cli.connection import Connection
from rankcheck.cli.functions import RequestFunction, load_function
from rankcheck.cli.messages import progress_bar
from rankcheck.cli.options import Metrics
from rankcheck.cli.output import OutputWithSheet
from rankcheck.errors import InputError

if TYPE_CHECKING:
    from rankcheck.comparison.model import Comparison
    from rankcheck.runs.run import Run
    from rankcheck.suite.model import Suite
    from rankcheck.workflows.function_searcher import SearchFunction
    from rankcheck.workflows.history import History


@Parameter(name="*", group="Baseline")
@dataclass(frozen=True, kw_only=True)
class Baseline:
    baseline: Annotated[Path | None, Parameter(help="A stored run to compare with.")] = None
    history: Annotated[
        Path | None, Parameter(help="A folder of runs: compare with its reference, and add this run.")
    ] = None
    baseline_index: Annotated[str | None, Parameter(help="Another live index to compare with.")] = None
    baseline_suite: Annotated[Path | None, Parameter(help="An earlier version of the suite to compare with.")] = None
    baseline_url: Annotated[
        str | None, Parameter(help="The baseline's cluster. Its secrets are in BASELINE_ELASTICSEARCH_*.")
    ] = None

    @property
    def is_live(self) -> bool:
        return bool(self.baseline_index or self.baseline_suite or (self.baseline_url and not self.baseline))

    def check(self) -> None:
        if sum(map(bool, (self.baseline, self.history, self.is_live))) > 1:
            raise InputError("There is more than one baseline. Keep --baseline, --history, or the live baseline.")

    def open_history(self) -> "History | None":
        from rankcheck.workflows.history import History

        return History(self.history) if self.history else None

    def stored_run(self) -> "Run | None":
        from rankcheck.runs.run import Run

        return Run.load(self.baseline) if self.baseline else None

    def live_suite(self, candidate: "Suite") -> "Suite":
        from rankcheck.suite.model import Suite

        if self.baseline_suite is None:
            return candidate.changed(index=self.baseline_index or candidate.index)
        try:
            earlier = Suite.load(self.baseline_suite, index=self.baseline_index)
        except InputError:
            # It may name no index. Any other fault is raised again.
            return Suite.load(self.baseline_suite, index=candidate.index)
        return earlier if earlier.index else earlier.changed(index=candidate.index)


def command(
    suite: Path,
    /,
    *,
    index: str | None = None,
    metric: Metrics = (),
    request: RequestFunction = None,
    search: str | None = None,
    confirm: Annotated[bool | None, Parameter(negative="--no-confirm", show_default=False)] = None,
    against: Baseline = Baseline(),
    output: OutputWithSheet = OutputWithSheet(),
    connection: Connection = Connection(),
) -> int:
    """Evaluate a suite, alone or against a baseline or a history.

    Parameters
    ----------
    suite
        A suite file, a plain _rank_eval body, or a Dev Tools snippet.
    index
        The index, alias, data stream or pattern, in place of the suite's.
    search
        MODULE:FUNCTION that returns each case's hits, in place of a cluster.
    confirm
        Send every query through both _rank_eval and _msearch. With --no-confirm, nothing is searched twice.
    """
    from rankcheck.suite.model import Suite

    against.check()
    if search and (
        request or index or against.is_live or against.baseline_url or connection.url or connection.cloud_id
    ):
        raise InputError("--search uses no cluster. Leave out --request, --index, --url and any live baseline.")
    with output.guard() as attempt:
        output.check(suite, against.baseline, against.baseline_suite)
        attempt.history = history = against.open_history()
        attempt.suite = loaded = Suite.load(suite, index=index, metrics=metric).with_request(load_function(request))
        output.check(*loaded.files)
        stored = against.stored_run() or history
        if function := load_function(search):
            result = _with_search_function(loaded.with_all_params(), function, stored, confirm, connection, attempt)
        else:
            earlier = against.live_suite(loaded) if against.is_live else None
            output.check(*(earlier.files if earlier else ()))
            result = _on_cluster(loaded, earlier or stored, against.baseline_url, confirm, connection, attempt)
    return output.publish(result, store_run=True)


def _on_cluster(
    suite: "Suite",
    against: "Run | Suite | History | None",
    baseline_url: str | None,
    confirm: bool | None,
    connection: Connection,
    attempt: Attempt,
) -> "Run | Comparison":
    from rankcheck.workflows.live import measure_live

    with ExitStack() as stack:
        return measure_live(
            stack.enter_context(connection.open()),
            suite,
            against,
            baseline_cluster=stack.enter_context(connection.open_baseline(baseline_url)) if baseline_url else None,
            confirm=confirm,
            progress=stack.enter_context(progress_bar()),
            on_measured=attempt.measured,
        )


def _with_search_function(
    suite: "Suite",
    function: "SearchFunction",
    against: "Run | History | None",
    confirm: bool | None,
    connection: Connection,
    attempt: Attempt,
) -> "Run | Comparison":
    from rankcheck.workflows.function_searcher import FunctionSearcher
    from rankcheck.workflows.measure import measure

    searcher = FunctionSearcher(suite, function, connection.concurrency, connection.timeout)
    with progress_bar() as progress:
        return measure(suite, searcher, against, confirm=confirm, progress=progress, on_measured=attempt.measured)
