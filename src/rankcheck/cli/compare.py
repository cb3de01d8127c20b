"""`rankcheck compare`."""

from pathlib import Path

from rankcheck.cli.options import Metrics
from rankcheck.cli.output import OutputWithSheet


def command(
    baseline: Path,
    candidate: Path,
    /,
    *,
    metric: Metrics = (),
    suite: Path | None = None,
    output: OutputWithSheet = OutputWithSheet(),
) -> int:
    """Compare two stored runs. No cluster is needed.

    Parameters
    ----------
    baseline
        The run from before the change.
    candidate
        The run from after it. Its judgments, metrics and gate apply to both.
    suite
        A suite whose judgments and gate replace the candidate's.
    """
    from rankcheck.runs.run import Run
    from rankcheck.suite.model import Suite
    from rankcheck.workflows.compare import compare

    output.check(baseline, candidate, suite)
    with output.guard():
        loaded = Suite.load(suite) if suite else None
        if loaded:
            output.check(*loaded.files)
        change = compare(Run.load(baseline), Run.load(candidate), metrics=metric, suite=loaded)
    return output.publish(change)
