"""The view's part that has a row for every query, which only some formats pay for."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from rankcheck.regression.comparison import Mover
from rankcheck.report.view import View
from rankcheck.run import Failure, QueryResult
from rankcheck.tally import mean_score

State = Literal["scored", "unjudged", "failed"]


class Row(NamedTuple):
    id: str
    text: str | None
    tags: list[str]
    state: State
    result: QueryResult | None
    baseline: QueryResult | None
    failure: Failure | None
    mover: Mover | None

    def change(self, metric: str) -> float | None:
        if self.result and self.baseline and metric in self.result.scores and metric in self.baseline.scores:
            return self.result.scores[metric] - self.baseline.scores[metric]
        return None


class TagScores(NamedTuple):
    tag: str
    scored: int
    total: int
    scores: dict[str, float | None]


def query_rows(view: View) -> Iterator[Row]:
    run, comparison = view.run, view.comparison
    before = comparison.baseline.queries if comparison else {}
    movers = {mover.id: mover for mover in comparison.movers} if comparison else {}
    for id_, query in run.queries.items():
        state: State = "scored" if query.scores else "unjudged"
        yield Row(id_, query.text, query.tags, state, query, before.get(id_), None, movers.get(id_))
    for id_, failure in run.failures.items():
        yield Row(id_, failure.text, failure.tags, "failed", None, None, failure, None)


def tag_scores(view: View) -> list[TagScores]:
    members: dict[str, list[QueryResult | None]] = {}
    for row in query_rows(view):
        for tag in set(row.tags):
            members.setdefault(tag, []).append(row.result)
    tags = []
    for tag, results in sorted(members.items()):
        scored = [result for result in results if result and result.scores]
        means = {metric: mean_score(scored, metric) for metric in view.run.scores}
        tags.append(TagScores(tag, len(scored), len(results), means))
    return tags
