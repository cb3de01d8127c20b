"""What the short formats, the terminal and Markdown, share. The first row of each table is its header."""

from collections.abc import Sequence

from rankcheck.comparison.model import ChangedQuery, MetricChange
from rankcheck.comparison.mover import Mover
from rankcheck.report import numbers
from rankcheck.report.changes import ChangeRow, change_rows, gate_read_otherwise
from rankcheck.report.highlights import Hit
from rankcheck.report.tags import tag_changes, tag_scores
from rankcheck.report.view import View
from rankcheck.wording import cut, quoted

Table = list[list[str]]

_LONGEST_NAME = 48


def abridged(items: Sequence[str], limit: int) -> list[str]:
    return [*items[:limit], *([f"and {len(items) - limit:,} more"] if len(items) > limit else [])]


def _document_name(view: View, id_: str) -> str:
    return view.document_title(id_) or cut(id_, _LONGEST_NAME)


def hit(view: View, shown: Hit) -> str:
    return f"{shown.rank}. {_document_name(view, shown.document)}"


def move(view: View, mover: Mover) -> str:
    parts = [f"{mover.metric} {numbers.score(mover.baseline)} → {numbers.score(mover.candidate)}"]
    if mover.also:
        parts.append(mover.also)
    if mover.document and mover.ranks:
        parts.append(f"rank of {quoted(_document_name(view, mover.document))}: {mover.ranks}")
    if mover.unstable:
        parts.append("unstable")
    if (weight := view.run.queries[mover.id].weight) is not None:
        parts.append(f"weight {numbers.amount(weight)}")
    return ", ".join(parts)


def reason(mover: Mover) -> str:
    return f"[{mover.cause_label}] {mover.evidence}".rstrip() if mover.cause_label else mover.evidence


def change_of_results(query: ChangedQuery) -> str:
    weight = "" if query.weight is None else f", weight {numbers.amount(query.weight)}"
    return f"{numbers.percent(query.overlap)} overlap{weight}"


def scores(view: View) -> Table:
    if view.comparison:
        return _changes(change_rows(view.comparison))
    run = view.run
    columns = (
        {"weighted": run.scores, "unweighted": run.unweighted_scores}
        if run.unweighted_scores
        else {"score": run.scores}
    )
    return [
        ["metric", *columns],
        *([name, *(numbers.score(one[name]) for one in columns.values())] for name in run.scores),
    ]


def _changes(rows: list[ChangeRow]) -> Table:
    has_gated = gate_read_otherwise(rows)
    table = [["metric", "baseline", "candidate", "change", "95% interval", "as gated", "p", "better/worse/same"]]
    for name, scored, gated in rows:
        tested = [numbers.signed(gated.change if gated else None), numbers.p_value(gated)]
        table.append(
            [name, *_before_and_after(scored), numbers.interval(scored.interval), *tested, numbers.counts(scored)]
        )
    column = table[0].index("as gated")
    return table if has_gated else [row[:column] + row[column + 1 :] for row in table]


def by_tag(view: View, limit: int) -> Table:
    """Only the header where there is no tag."""
    if view.comparison:
        metric = str(view.run.headline)
        subject, header = f"{metric} by tag", ["baseline", "candidate", "change", "better/worse/same"]
        rows = [[tag, *_before_and_after(moved), numbers.counts(moved)] for tag, moved, _ in tag_changes(view, metric)]
    elif view.has_scores:
        subject, header = "tag", ["queries", *view.run.scores]
        rows = [[one.tag, f"{one.scored:,}", *map(numbers.score, one.scores.values())] for one in tag_scores(view)]
    else:
        subject, header = "tag", ["queries", "with no hits"]
        rows = [[one.tag, f"{one.total:,}", f"{one.empty:,}"] for one in tag_scores(view)]
    if len(rows) > limit:
        subject += f" ({limit} of {len(rows):,})"
    return [[subject, *header], *([cut(tag, _LONGEST_NAME), *cells] for tag, *cells in rows[:limit])]


def _before_and_after(moved: MetricChange) -> list[str]:
    return [numbers.score(moved.baseline), numbers.score(moved.candidate), numbers.signed(moved.change)]


def spread(view: View) -> Table:
    labels = [bucket.label for bucket in next(iter(view.spreads.values()))]
    rows = ([side, *(f"{bucket.queries:,}" for bucket in buckets)] for side, buckets in view.spreads.items())
    return [["first relevant rank", *labels], *rows]


def recent_runs(view: View, limit: int) -> Table:
    assert view.trend
    metrics = view.trend.metrics[:1]
    table = [["run", *metrics, "no hits", "queries", "result"]]
    for point in view.trend.runs[-limit:]:
        figures = [*(numbers.score(point.scores.get(name)) for name in metrics), numbers.percent(point.empty_share)]
        notes = [point.result, *(["the reference"] if point.reference else []), *point.changes.values()]
        table.append(
            [point.name, *(figures if point.complete else ["gap"] * len(figures)), point.queries, "; ".join(notes)]
        )
    return table
