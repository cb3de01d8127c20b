"""What the command can still report when its work fails."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rankcheck.cli.messages import with_options
from rankcheck.errors import RankcheckError
from rankcheck.wording import without_credentials

if TYPE_CHECKING:
    from rankcheck.runs.run import Run
    from rankcheck.suite.model import QuerySet
    from rankcheck.workflows.history import History


@dataclass
class Attempt:
    """What is known so far, for the report of a failure. Set `suite` as soon as it is loaded."""

    suite: "QuerySet | None" = None
    history: "History | None" = None
    run: "Run | None" = None  # measured, and not yet compared

    def measured(self, run: "Run") -> None:
        """From here on, a history adds the run itself, whatever happens."""
        self.run, self.history = run, None


def failure_message(error: BaseException) -> str:
    if isinstance(error, RankcheckError):
        return with_options(without_credentials(str(error)))
    return "Interrupted." if isinstance(error, KeyboardInterrupt) else f"rankcheck failed: {type(error).__name__}."


def unmeasured_run(suite: "QuerySet | None", message: str) -> "Run":
    from rankcheck.runs.rankings import Rankings
    from rankcheck.runs.run import Run
    from rankcheck.runs.scoring import score_rankings
    from rankcheck.runs.target import Target
    from rankcheck.scoring.metrics import DEFAULT_METRICS
    from rankcheck.suite.model import Suite

    if suite is None:
        return Run(format_version=1, scores=dict.fromkeys(DEFAULT_METRICS), queries={}, error=message)
    target = Target(name=suite.index) if isinstance(suite, Suite) and suite.index else None
    return score_rankings(suite, Rankings(error=message, target=target))
