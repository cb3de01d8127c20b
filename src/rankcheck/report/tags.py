"""Scores by tag."""

from collections import Counter, defaultdict
from typing import NamedTuple

from rankcheck.report.changes import ChangeRow
from rankcheck.report.view import View
from rankcheck.runs.run import QueryResult, mean_score


class TagScores(NamedTuple):
    tag: str
    scored: int
    empty: int  # queries with no hits
    total: int
    scores: dict[str, float | None]


def tag_scores(view: View) -> list[TagScores]:
    """The lowest headline score first, or without scores, the largest share of queries with no hits."""
    run, members = view.run, defaultdict[str, list[QueryResult]](list)
    for query in run.queries.values():
        for tag in set(query.tags):
            members[tag].append(query)
    failed = Counter(tag for failure in run.failures.values() for tag in set(failure.tags))
    tags = []
    for tag in sorted({*members, *failed}):
        queries = members[tag]
        scored, empty = [query for query in queries if query.scores], sum(not query.hits for query in queries)
        means = {metric: mean_score(scored, metric) for metric in run.scores}
        tags.append(TagScores(tag, len(scored), empty, len(queries) + failed[tag], means))
    headline = str(run.headline)
    return sorted(tags, key=lambda row: (not row.scored, row.scores[headline] or 0, -row.empty / row.total))


def tag_changes(view: View, metric: str) -> list[ChangeRow]:
    """The tag that fell most first, or after an improvement, the one that rose most."""
    tags = view.comparison.tags if view.comparison else {}
    rows = [ChangeRow(tag, moved[metric], None) for tag, moved in tags.items() if moved[metric].change is not None]
    return sorted(rows, key=lambda row: row.scored.change or 0, reverse=view.status == "improved")
