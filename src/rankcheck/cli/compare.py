"""`rankcheck compare`."""

from pathlib import Path

from rankcheck.cli.options import Metrics
from rankcheck.cli.output import Output


def command(
    baseline: Path,
    candidate: Path,
    /,
    *,
    metric: Metrics = (),
    suite: Path | None = None,
    output: Output = Output(),
) -> int:
    """Compare two stored runs. No cluster is needed.

    Parameters
    ----------
    baseline
        The run from before the change.
    candidate
        The run from after it. Its judgments, metrics and gate apply to both.
    suite
        A suite whose gate replaces the candidate's.
    """
    from rankcheck.regression.compare import compare
    from rankcheck.run import Run
    from rankcheck.suite.model import Suite

    output.check(baseline, candidate, suite)
    with output.guard():
        gate = Suite.load(suite).gate if suite else None
        change = compare(Run.load(baseline), Run.load(candidate), metrics=metric, gate=gate)
    return output.publish(change)
