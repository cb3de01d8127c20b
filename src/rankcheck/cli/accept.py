"""`rankcheck accept`."""

from pathlib import Path

from rankcheck.cli import exits
from rankcheck.cli.messages import say
from rankcheck.wording import count


def command(history: Path, run: Path | None = None, /) -> int:
    """Make a run the reference that a history's later runs are held against.

    Parameters
    ----------
    history
        The history folder.
    run
        A complete run's JSON file. Default: the history's latest complete run.
    """
    from rankcheck.report import numbers
    from rankcheck.workflows.history import History

    accepted = History(history).accept(run)
    scores = ", ".join(f"{name} {numbers.score(score)}" for name, score in accepted.scores.items())
    measured = scores if accepted.evaluated else f"{count(accepted.total, 'query')} with no judgments"
    print(f"The reference is now the run of {numbers.moment(accepted.created)}: {measured}.")
    for broken in accepted.broken_rules:
        say(f"Still failing, since this rule needs no reference: {broken.message}")
    return exits.FINE
