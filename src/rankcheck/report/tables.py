"""What the short formats, the terminal and Markdown, share. The first row of each table is its header."""

from collections.abc import Sequence

from rankcheck.regression.comparison import Mover
from rankcheck.report import numbers
from rankcheck.report.view import View

Table = list[list[str]]


def abridged(items: Sequence[str], limit: int) -> list[str]:
    return [*items[:limit], *([f"and {len(items) - limit:,} more"] if len(items) > limit else [])]


def move(mover: Mover) -> str:
    scores = f"{mover.metric} {numbers.score(mover.baseline)} → {numbers.score(mover.candidate)}"
    return ", ".join(
        filter(None, [scores, mover.ranks and f"rank {mover.ranks}", "unstable" if mover.unstable else ""])
    )


def scores(view: View) -> Table:
    if view.comparison is None:
        return [["metric", "score"], *([name, numbers.score(value)] for name, value in view.run.scores.items())]
    table = [["metric", "baseline", "candidate", "change", "95% interval", "p", "better/worse/same"]]
    for name, moved in view.comparison.metrics.items():
        table.append(
            [
                name,
                numbers.score(moved.baseline),
                numbers.score(moved.candidate),
                numbers.signed(moved.change),
                numbers.interval(moved.interval),
                numbers.p_value(moved.p_value),
                f"{moved.better}/{moved.worse}/{moved.same}",
            ]
        )
    return table


def spread(view: View) -> Table:
    labels = [bucket.label for bucket in next(iter(view.spreads.values()))]
    rows = ([side, *(f"{bucket.queries:,}" for bucket in buckets)] for side, buckets in view.spreads.items())
    return [["first relevant rank", *labels], *rows]


def recent_runs(view: View, limit: int) -> Table:
    assert view.trend
    metric = next(iter(view.trend.metrics), "score")
    table = [["run", metric, "queries", "result"]]
    for point in view.trend.runs[-limit:]:
        score = numbers.score(point.scores.get(metric)) if point.complete else "gap"
        notes = [point.status, *(["the reference"] if point.reference else []), *point.changes.values()]
        table.append(
            [numbers.moment(point.created), score, f"{point.evaluated:,} of {point.total:,}", "; ".join(notes)]
        )
    return table
