"""`rankcheck run`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rankcheck.cli.connection import Connection
from rankcheck.cli.messages import progress_bar
from rankcheck.cli.options import Metrics
from rankcheck.cli.output import Output
from rankcheck.errors import InputError

if TYPE_CHECKING:
    from rankcheck.history import History
    from rankcheck.regression.comparison import Comparison


def command(
    suite: Path,
    /,
    *,
    index: str | None = None,
    metric: Metrics = (),
    baseline: Path | None = None,
    baseline_index: str | None = None,
    baseline_suite: Path | None = None,
    history: Path | None = None,
    no_confirm: bool = False,
    output: Output = Output(),
    connection: Connection = Connection(),
) -> int:
    """Evaluate a suite on a cluster, alone or against a baseline.

    Parameters
    ----------
    suite
        A suite file, a plain _rank_eval body, or a Dev Tools snippet.
    index
        The index, alias, data stream or pattern, in place of the suite's.
    baseline
        A stored run to compare with.
    baseline_index
        Another live index to compare with.
    baseline_suite
        An earlier version of the suite to compare with.
    history
        A folder of runs: compare with its reference, and add this run.
    no_confirm
        Do not search twice to find failed shards and unstable rankings.
    """
    from rankcheck.run import Run
    from rankcheck.suite.model import Suite

    if sum(map(bool, (baseline, history, baseline_index or baseline_suite))) > 1:
        raise InputError("There is more than one baseline. Keep --baseline, --history, or the live baseline.")
    confirm = False if no_confirm else None
    with output.guard() as attempt:
        output.check(suite, baseline, baseline_suite)
        attempt.history = runs = _history(history) if history else None
        attempt.suite = loaded = Suite.load(suite, index=index, metrics=metric)
        output.check(*loaded.files)
        before: Run | Suite | None = None
        if baseline is not None:
            before = Run.load(baseline)
        elif baseline_suite is not None:
            before = Suite.load(baseline_suite, index=baseline_index or index)
            output.check(*before.files)
        elif baseline_index is not None:
            before = loaded.changed(index=baseline_index)
        elif runs:
            runs.reference(loaded)  # refuses another suite's history before anything is searched
        with connection.open() as cluster, progress_bar() as progress:
            result: Run | Comparison
            result = attempt.run = cluster.evaluate(loaded, confirm=confirm, progress=progress)
            if before or runs:
                from rankcheck.regression.live import compare_live

                against = partial(compare_live, cluster, loaded, confirm=confirm, progress=progress)
                if runs:
                    attempt.history = None  # `record` adds the run, whatever happens
                    result = runs.record(attempt.run, lambda reference, run: against(reference, candidate=run))
                elif before:
                    result = against(before, candidate=attempt.run)
    return output.publish(result, store_run=True)


def _history(folder: Path) -> "History":
    from rankcheck.history import History

    return History(folder)
