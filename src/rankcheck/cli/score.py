"""`rankcheck score`."""

from pathlib import Path

from rankcheck.cli.options import Metrics
from rankcheck.cli.output import Output


def command(
    judgments: Path,
    results: Path,
    /,
    *,
    metric: Metrics = (),
    threshold: float | None = None,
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
    from rankcheck.offline.scoring import score, yardstick_of

    with output.guard() as attempt:
        output.check(judgments, results)
        attempt.suite = yardstick_of(judgments, metric, threshold)
        output.check(*attempt.suite.files)
        run = score(attempt.suite, results)
    return output.publish(run)
