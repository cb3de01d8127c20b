"""Read click logs, correct for position, and grade."""

import os
from collections.abc import Mapping, Sequence

import numpy as np

from rankcheck.errors import InputError
from rankcheck.files import StrPath
from rankcheck.inputs.clicks.columns import ColumnFinder
from rankcheck.inputs.clicks.counts import Floats
from rankcheck.inputs.clicks.formats import read_log
from rankcheck.inputs.clicks.grades import Graded, count_searches, grade_pairs
from rankcheck.inputs.clicks.log import ClickLog
from rankcheck.inputs.clicks.position_bias import PositionBias, estimate_bias, power_law
from rankcheck.inputs.clicks.result import ClickJudgments
from rankcheck.inputs.clicks.ubi import CLICK_ACTIONS, UbiEvents
from rankcheck.inputs.in_memory import is_file
from rankcheck.wording import count, some

_STEEPEST_BIAS = 3
_POSITIONS_TOLD = (1, 2, 3, 5, 10, 20)


def judgments_from_clicks(
    logs: StrPath | Sequence[StrPath],
    *,
    columns: Mapping[str, str] | None = None,
    min_impressions: int = 10,
    first_position: int | None = None,
    bias_exponent: float | None = None,
    click_actions: Sequence[str] = (),
) -> ClickJudgments:
    """Grade the documents of click tables or User Behavior Insights events, corrected for their position.

    `columns` names the header of a role: query, document, position, clicks or impressions.
    `first_position` (0 or 1) and `bias_exponent` (the bias is 1 / position^exponent) replace what the log shows.
    `click_actions` replaces the usual values of `action_name` that mean a click.
    """
    if is_file(logs) and not isinstance(logs, str | os.PathLike):
        raise InputError(f"A click log cannot be a {type(logs).__name__}. Save it, and give its path.")
    paths = [logs] if isinstance(logs, str | os.PathLike) else list(logs)
    _check_arguments(paths, min_impressions, first_position, bias_exponent)
    finder, log = ColumnFinder(columns or {}), ClickLog(first_position)
    events = UbiEvents(log, [click_actions] if isinstance(click_actions, str) else click_actions or CLICK_ACTIONS)
    for path in paths:
        read_log(path, finder, log, events)
    events.count()

    def refusal(cause: str) -> InputError:
        return InputError(f"{some([str(path) for path in paths])}: {cause}", *log.notes)

    impressions, clicks = log.counts.by_position()
    if cause := _why_unusable(impressions.sum(), clicks.sum()):
        raise refusal(cause)
    depth = int(np.flatnonzero(impressions)[-1]) + 1
    if bias_exponent is None:
        bias = estimate_bias(log.counts, depth)
    else:
        bias = PositionBias(power_law(bias_exponent, depth), is_measured=False)
    graded, unjudged = grade_pairs(log.counts, bias.examination, min_impressions)
    if not any(len(part.grades) for part in graded):
        raise refusal(
            f"no document has enough evidence for any query. That takes {count(min_impressions, 'impression')}, "
            "and enough clicks to compare with. Use a longer log, or lower `min_impressions=`."
        )
    searches = count_searches(log.counts, len(log.queries.texts), log.has_mean_positions)
    notes = [
        *log.notes,
        f"Counted {count(int(impressions.sum()), 'impression')} and {count(int(clicks.sum()), 'click')}.",
        *_about_bias(bias, is_given=bias_exponent is not None),
        *_about_grades(graded, unjudged, searches),
    ]
    return ClickJudgments(
        notes, bias.examination.tolist(), bias.is_measured, graded, log.queries.texts, log.documents.texts, searches
    )


def _check_arguments(
    paths: Sequence[StrPath], min_impressions: int, first_position: int | None, bias_exponent: float | None
) -> None:
    if not paths:
        raise InputError("No click log is named. Name at least one file.")
    if len(set(map(os.path.realpath, paths))) < len(paths):
        raise InputError("A click log is named twice, and would count twice. Name each file once.")
    if min_impressions < 1:
        raise InputError("`min_impressions=` must be 1 or more.")
    if first_position not in (None, 0, 1):
        raise InputError("`first_position=` must be 0 or 1.")
    if bias_exponent is not None and not 0 <= bias_exponent <= _STEEPEST_BIAS:
        raise InputError(f"`bias_exponent=` must be from 0 to {_STEEPEST_BIAS}. The usual value is 1.")


def _why_unusable(impressions: float, clicks: float) -> str | None:
    if not impressions:
        return "holds no impression with a query, a document and a position. Log what was shown, as well as the clicks."
    if not clicks:
        return "no impression was clicked. Check which column or action stands for a click."
    if clicks == impressions:
        return "every impression was clicked. Log the results that were shown and not clicked, too."
    return None


def _about_bias(bias: PositionBias, is_given: bool) -> list[str]:
    told = [position for position in _POSITIONS_TOLD if position <= len(bias.examination)]
    curve = ", ".join(f"{bias.examination[position - 1]:.2f} at {position}" for position in told)
    if is_given:
        return [f"Position bias, as given: {curve}."]
    if bias.is_measured:
        return [f"Position bias, measured on documents that changed position: {curve}."]
    return [
        f"Position bias, largely assumed: {curve}.",
        "Too few clicked documents changed position to measure it. Use a log in which the ranking varies, "
        "or set `bias_exponent=` if you know the bias.",
    ]


def _about_grades(graded: list[Graded], unjudged: int, searches: Floats) -> list[str]:
    queries = np.concatenate([np.unique(part.queries) for part in graded])
    pairs = sum(len(part.grades) for part in graded)
    return [
        f"Judged {count(pairs, 'pair')} of a query and a document, and left {unjudged:,} with too little evidence.",
        f"They cover {len(queries):,} of {count(int(np.count_nonzero(searches)), 'query')}, "
        f"and {searches[queries].sum() / searches.sum():.0%} of the searches. "
        "A query's weight is its number of searches.",
        "Grade 1, the default threshold, means clicked as often as an average document in the same positions.",
    ]
