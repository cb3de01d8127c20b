"""The data from which the page's script draws the query table, a screenful at a time."""

from typing import TypedDict

import orjson

from rankcheck.comparison.movers import ranking
from rankcheck.report import highlights
from rankcheck.report.rows import Row, State, query_rows
from rankcheck.report.view import View
from rankcheck.runs.rankings import Summary
from rankcheck.runs.run import QueryResult
from rankcheck.wording import cut, printable

_MOST_HITS, _LONGEST_DESCRIPTION = 20, 200


class Side(TypedDict):
    scores: list[float]  # empty without judgments
    rank: int | None  # of the first relevant hit
    hits: list[int]
    deeper: list[tuple[int, int]]  # documents that matter below the hits that are shown, with their ranks


class Move(TypedDict):
    metric: str
    change: float
    document: int | None
    rival: int | None
    ranks: str
    cause: str
    evidence: str
    also: str


class TableRow(TypedDict, total=False):
    """A number that stands for a document is its position in the table's list of documents."""

    id: str
    text: str
    tags: list[str]
    state: State
    weight: float
    flag: str
    error: str
    grades: list[tuple[int, float]]  # of the relevant documents, and of the others that are shown
    now: Side
    before: Side
    overlap: float | None
    move: Move


def query_table(view: View) -> str:
    """JSON that is safe inside a script element."""
    writer = _RowWriter(view)
    rows = [writer.row(row) for row in query_rows(view)]
    before = view.comparison.baseline if view.comparison else None
    summaries = (before.documents if before else {}) | view.run.documents
    fields = view.run.search.summary_fields if view.run.search else []
    data = {
        "metrics": writer.metrics,
        "compared": view.comparison is not None,
        "weighted": view.weighted,
        "gainsFirst": view.status == "improved",
        "best": highlights.best_score(view),
        "threshold": view.run.relevant_rating_threshold,
        "depth": writer.depth,
        "documents": [(printable(id_), _described(summaries.get(id_, {}), fields)) for id_ in writer.positions],
        "absent": {
            side: [writer.positions[id_] for id_ in run.missing_documents or () if id_ in writer.positions]
            for side, run in (("now", view.run), ("before", before))
            if run
        },
        "newlyEmpty": list(map(printable, view.comparison.overlap.newly_empty)) if view.comparison else [],
        "rows": rows,
    }
    return orjson.dumps(data).decode().replace("<", "\\u003c")


def _described(summary: Summary, fields: list[str]) -> str:
    """All of a document's summary fields, in the suite's order."""
    values = (dict.fromkeys(fields) | summary).values()
    texts = (value if isinstance(value, str) else orjson.dumps(value).decode() for value in values if value)
    return printable(cut(" · ".join(" ".join(text.split()) for text in texts), _LONGEST_DESCRIPTION))


class _Positions(dict[str, int]):
    """Numbers documents as they are met, so that each is named once."""

    def __missing__(self, document: str) -> int:
        self[document] = position = len(self)
        return position


class _RowWriter:
    def __init__(self, view: View) -> None:
        self._k, self._threshold = view.run.headline.k, view.run.relevant_rating_threshold
        self.metrics = list(view.run.scores) if view.has_scores else []
        self.depth = min(self._k, _MOST_HITS)
        self.positions = _Positions()

    def row(self, row: Row) -> TableRow:
        made = TableRow(
            id=printable(row.id), text=printable(row.text or ""), tags=list(map(printable, row.tags)), state=row.state
        )
        if row.failure:
            made["error"] = printable(f"{row.failure.type}: {row.failure.reason}")
        if (result := row.result) is None:
            return made
        if result.weight is not None:
            made["weight"] = result.weight
        if result.tied or result.unstable:
            made["flag"] = "unstable" if result.unstable else "tie"
        relevant = {document for document, grade in result.grades.items() if grade >= self._threshold}
        shown = relevant.union(result.top(self._k)[: self.depth])
        mover = row.mover
        moved = mover.document if mover else None
        made["now"] = self._side(result, relevant, moved, mover.candidate_rank if mover else None)
        if row.baseline:
            shown.update(row.baseline.top(self._k)[: self.depth])
            made["before"] = self._side(row.baseline, relevant, moved, mover.baseline_rank if mover else None)
            made["overlap"] = row.overlap(self._k)
        made["grades"] = [
            (self.positions[id_], grade) for id_, grade in result.grades.items() if id_ in shown or id_ == moved
        ]
        if mover:
            made["move"] = Move(
                metric=mover.metric,
                change=mover.change,
                document=None if mover.document is None else self.positions[mover.document],
                rival=None if mover.outranked_by is None else self.positions[mover.outranked_by],
                ranks=mover.ranks,
                cause=mover.cause_label,
                evidence=printable(mover.evidence),
                also=mover.also,
            )
        return made

    def _side(self, query: QueryResult, relevant: set[str], moved: str | None, true_rank: int | None) -> Side:
        """The diagnosis may know the `true_rank` of the document that `moved` far beyond the stored hits."""
        hits, depth = ranking(query, self._k), self.depth
        deeper = {hit: rank for rank, hit in enumerate(hits[depth:], depth + 1) if hit in relevant}
        if moved and true_rank and true_rank > depth:
            deeper[moved] = true_rank
        return Side(
            scores=[round(query.scores[name], 9) for name in self.metrics] if query.scores else [],
            rank=query.first_relevant,
            hits=list(map(self.positions.__getitem__, hits[:depth])),
            deeper=[(self.positions[hit], rank) for hit, rank in deeper.items()],
        )
