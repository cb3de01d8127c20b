"""`rankcheck clicks`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from rankcheck.cli import exits
from rankcheck.cli.messages import say
from rankcheck.cli.options import Columns, parse_columns
from rankcheck.errors import InputError


def command(
    log: Path,
    /,
    *more_logs: Path,
    output: Annotated[Path, Parameter(name=["--output", "-o"])] = Path("judgments.csv"),
    column: Columns = (),
    min_impressions: int = 10,
    first_position: int | None = None,
    bias_exponent: float | None = None,
    click_action: Annotated[tuple[str, ...], Parameter(consume_multiple=False, show_default=False)] = (),
    force: bool = False,
) -> int:
    """Make judgments from a click log, corrected for position.

    Parameters
    ----------
    log
        User Behavior Insights events, or a table of query, document, position, clicks and maybe impressions.
    more_logs
        Further files of the same log.
    output
        The CSV file to write.
    min_impressions
        A document that was shown less often for a query stays unjudged.
    first_position
        The number of the top position, 0 or 1. Default: what the log shows.
    bias_exponent
        Take the position bias as 1 / position to this power. Default: measure it.
    click_action
        An action_name that means a click; repeatable. Default: click, click_through and item_click.
    force
        Replace the output if it exists.
    """
    from rankcheck.inputs.clicks.judgments import judgments_from_clicks
    from rankcheck.inputs.clicks.result import check_output

    logs = [log, *more_logs]
    if output.exists() and any(path.exists() and output.samefile(path) for path in logs):
        raise InputError(f"{output}: is also an input, and writing the output would destroy it. Choose another name.")
    check_output(output, force)
    judgments = judgments_from_clicks(
        logs,
        columns=parse_columns(column),
        min_impressions=min_impressions,
        first_position=first_position,
        bias_exponent=bias_exponent,
        click_actions=click_action,
    )
    say(str(judgments))
    judgments.save(output, overwrite=force)
    say(f"Wrote {output}. Next: rankcheck init {output} --index NAME")
    return exits.FINE
