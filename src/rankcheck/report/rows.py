"""The view's part that has a row for every query, which only some formats pay for."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from rankcheck.comparison.mover import Mover
from rankcheck.comparison.overlap import overlap_of
from rankcheck.report.view import View
from rankcheck.runs.rankings import Failure
from rankcheck.runs.run import QueryResult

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

    def overlap(self, k: int) -> float | None:
        if self.result is None or self.baseline is None:
            return None
        return overlap_of(self.baseline.top(k), self.result.top(k))


def query_rows(view: View) -> Iterator[Row]:
    run, comparison = view.run, view.comparison
    before = comparison.baseline.queries if comparison else {}
    movers = {mover.id: mover for mover in comparison.movers} if comparison else {}
    for id_, query in run.queries.items():
        state: State = "scored" if query.scores else "unjudged"
        yield Row(id_, query.text, query.tags, state, query, before.get(id_), None, movers.get(id_))
    for id_, failure in run.failures.items():
        yield Row(id_, failure.text, failure.tags, "failed", None, None, failure, None)
