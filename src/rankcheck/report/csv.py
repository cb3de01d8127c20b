"""CSV: a row for each query, or for a history, each run."""

import csv
import io
from collections.abc import Iterator

from rankcheck.report.rows import query_rows
from rankcheck.report.trend import Trend
from rankcheck.report.view import View
from rankcheck.wording import printable

Cells = list[str | float | None]


def render(view: View) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(_runs(view.trend) if view.trend else _queries(view))
    table = text.getvalue()
    return table if table.isascii() else "\ufeff" + table  # without the mark, Excel misreads UTF-8


def _inert(text: str | None) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    text = printable(text or "")
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _queries(view: View) -> Iterator[Cells]:
    metrics = list(view.run.scores)
    header: Cells = ["id", "query", "tags", "state", *metrics, "first_relevant", "error"]
    if view.comparison:
        header += [f"{side}_{metric}" for side in ("baseline", "change") for metric in metrics]
        header += ["baseline_first_relevant", "cause", "evidence"]
    yield header
    for row in query_rows(view):
        scores = row.result.scores if row.result else {}
        cells: Cells = [_inert(row.id), _inert(row.text), _inert(", ".join(row.tags)), row.state]
        cells += map(scores.get, metrics)
        cells.append(row.result.first_relevant if row.result else None)
        cells.append(_inert(f"{row.failure.type}: {row.failure.reason}") if row.failure else None)
        if view.comparison:
            cells += map((row.baseline.scores if row.baseline else {}).get, metrics)
            cells += map(row.change, metrics)
            cells.append(row.baseline.first_relevant if row.baseline else None)
            cells += [row.mover.cause, _inert(row.mover.evidence)] if row.mover else [None, None]
        yield cells


def _runs(trend: Trend) -> Iterator[Cells]:
    metrics = list(dict.fromkeys(metric for point in trend.runs for metric in point.scores))
    yield ["created", "status", *map(_inert, metrics), "judged_share", "evaluated", "total", "changes", "error", "file"]
    for point in trend.runs:
        yield [
            point.created.isoformat(),
            point.status,
            *map(point.scores.get, metrics),
            point.judged_share,
            point.evaluated,
            point.total,
            _inert("; ".join(point.changes.values())),
            _inert(point.error),
            _inert(point.file),
        ]
