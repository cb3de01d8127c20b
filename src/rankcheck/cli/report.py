"""`rankcheck report`."""

from pathlib import Path

from rankcheck.cli.output import Output


def command(source: Path, /, *, output: Output = Output()) -> int:
    """Render a stored run again, or the trend of a history.

    Parameters
    ----------
    source
        A run's JSON file, or a history folder.
    """
    from rankcheck.runs.run import Run
    from rankcheck.workflows.history import History

    output.check(source, *(source.glob("*.json") if source.is_dir() else ()))
    return output.show(History(source) if source.is_dir() else Run.load(source))
