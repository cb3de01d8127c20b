"""`rankcheck score`."""

from pathlib import Path

from rankcheck.cli.options import Columns, Labels, Metrics, Weight, read_options
from rankcheck.cli.output import Output


def command(
    judgments: Path,
    results: Path,
    /,
    *,
    metric: Metrics = (),
    threshold: float | None = None,
    label: Labels = (),
    column: Columns = (),
    weight: Weight = None,
    output: Output = Output(),
) -> int:
    """Score a results file, without a cluster.

    Parameters
    ----------
    judgments
        A judgments file, or a suite.
    results
        A TREC or MS MARCO run, BEIR JSON, a table of hits, or a stored run.
    threshold
        The lowest grade that is relevant. Default: 1, or the suite's.
    """
    from rankcheck.workflows.score import read_query_set, score_results

    with output.guard() as attempt:
        output.check(judgments, results)
        options = read_options(label, column, weight)
        attempt.suite, options = read_query_set(judgments, options, metric, threshold)
        output.check(*attempt.suite.files)
        run = score_results(attempt.suite, results, options)
    return output.publish(run)
