"""rankcheck score"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from rankcheck.cli.output import Output


def command(
    judgments: Path,
    results: Path,
    /,
    *,
    metric: Annotated[tuple[str, ...], Parameter(consume_multiple=False)] = (),
    threshold: float | None = None,
    output: Output = Output(),  # noqa: B008
) -> int:
    """Score a results file, without a cluster.

    Parameters
    ----------
    judgments
        A judgments file, or a suite.
    results
        A TREC or MS MARCO run, BEIR JSON, a table of hits, or a stored run.
    metric
        Such as ndcg@10; repeatable. The first is the headline.
    threshold
        The lowest grade that is relevant. Default: 1, or the suite's.
    """
    from rankcheck.offline.scoring import score, yardstick_of

    with output.guard() as attempt:
        output.check(judgments, results)
        attempt.suite = yardstick_of(judgments, metric, threshold)
        run = score(attempt.suite, results)
    return output.publish(run)
