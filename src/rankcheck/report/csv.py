"""CSV: a row for each query, or for a history, each run."""

from collections.abc import Iterator

from rankcheck.inputs.cells import to_csv
from rankcheck.report.rows import Row, query_rows
from rankcheck.report.trend import Trend
from rankcheck.report.view import View
from rankcheck.wording import printable

Cells = list[str | float | None]


def render(view: View) -> str:
    rows = _run_cells(view.trend) if view.trend else query_cells(view)
    return to_csv([printable(cell) if isinstance(cell, str) else cell for cell in row] for row in rows).decode()


def query_cells(view: View) -> Iterator[Cells]:
    """The header, then a row for each query. Without any judgment there are no columns of scores."""
    run = view.run
    is_unjudged = not run.evaluated and not run.failures and bool(run.queries)
    metrics = [] if is_unjudged else list(run.scores)
    header: Cells = ["id", "query", "tags", "state", *metrics, "first_relevant", "error"]
    if view.comparison:
        header += [f"{side}_{metric}" for side in ("baseline", "change") for metric in metrics]
        header += ["baseline_first_relevant", "cause", "evidence", "also", "document", "document_title"]
        header += ["overlap", "first_hit_changed", "baseline_hits"]
    yield [*header, "hits", *(["weight"] if view.weighted else [])]
    k = run.headline.k
    for row in query_rows(view):
        result = row.result
        cells: Cells = [row.id, row.text, ", ".join(row.tags), row.state]
        cells += map((result.scores if result else {}).get, metrics)
        cells.append(result.first_relevant if result else None)
        cells.append(f"{row.failure.type}: {row.failure.reason}" if row.failure else None)
        if view.comparison:
            cells += [*_change_of_scores(row, metrics), *_cause(view, row), *_change_of_hits(row, k)]
        cells.append(len(result.top(k)) if result else None)
        if view.weighted:
            cells.append(result.counts_as if result else None)
        yield cells


def _change_of_scores(row: Row, metrics: list[str]) -> Cells:
    if row.baseline is None:
        return [None] * (2 * len(metrics) + 1)
    return [*map(row.baseline.scores.get, metrics), *map(row.change, metrics), row.baseline.first_relevant]


def _cause(view: View, row: Row) -> Cells:
    if (mover := row.mover) is None:
        return [None] * 5
    return [
        mover.cause,
        mover.evidence,
        mover.also,
        mover.document,
        mover.document and view.document_title(mover.document),
    ]


def _change_of_hits(row: Row, k: int) -> Cells:
    if row.result is None or row.baseline is None:
        return [None] * 3
    before, after = row.baseline.top(k), row.result.top(k)
    return [row.overlap(k), int(before[:1] != after[:1]), len(before)]


def _run_cells(trend: Trend) -> Iterator[Cells]:
    metrics = list(dict.fromkeys(metric for point in trend.runs if point.evaluated for metric in point.scores))
    plain = list(dict.fromkeys(metric for point in trend.runs for metric in point.unweighted_scores or {}))
    header: Cells = ["created", "status", *metrics, "judged_share", "evaluated", "total", "changes", "error", "file"]
    yield [*header, "empty_share", "overlap", "broken_rules", *(f"unweighted_{metric}" for metric in plain)]
    for point in trend.runs:
        yield [
            point.created.isoformat(),
            point.status,
            *map(point.scores.get, metrics),
            point.judged_share,
            point.evaluated,
            point.total,
            "; ".join(point.changes.values()),
            point.error,
            point.file,
            point.empty_share,
            point.overlap,
            "; ".join(broken.rule for broken in point.broken_rules),
            *map((point.unweighted_scores or {}).get, plain),
        ]
