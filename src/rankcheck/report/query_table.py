"""The data from which the page's script draws the query table, a screenful at a time."""

from heapq import nlargest
from typing import Any

import orjson

from rankcheck.report.plain_words import CAUSES
from rankcheck.report.rows import Row, query_rows
from rankcheck.report.view import View
from rankcheck.run import QueryResult
from rankcheck.wording import cut, printable

_MOST_HITS, _MOST_MISSED, _LONGEST_TITLE = 20, 5, 200


def query_table(view: View) -> str:
    """JSON that is safe inside a script element."""
    run = view.run
    metrics, threshold = list(run.scores), run.relevant_rating_threshold
    depth = min(run.headline.k, _MOST_HITS)
    positions: dict[str, int] = {}  # each document is named once, and rows give its position

    def side(query: QueryResult | None) -> dict[str, Any] | None:
        if query is None:
            return None
        top, grades = query.top(run.headline.k)[:depth], query.grades
        missed = [document for document, grade in grades.items() if grade >= threshold and document not in top]
        return {
            "scores": [round(query.scores[name], 6) if name in query.scores else None for name in metrics],
            "rank": query.first_relevant,
            "hits": [positions.setdefault(document, len(positions)) for document in top],
            "grades": list(map(grades.get, top)),
            "missed": [
                (
                    positions.setdefault(document, len(positions)),
                    grades[document],
                    query.hits.index(document) + 1 if document in query.hits else None,
                )
                for document in nlargest(_MOST_MISSED, missed, key=grades.__getitem__)
            ],
            "allMissed": len(missed),
        }

    rows = [_facts(row) | {"now": side(row.result), "before": side(row.baseline)} for row in query_rows(view)]
    fields = (view.comparison.baseline.documents if view.comparison else {}) | run.documents
    data = {
        "metrics": metrics,
        "compared": view.comparison is not None,
        "threshold": threshold,
        "depth": depth,
        "documents": [(printable(id_), _title(fields.get(id_, {}))) for id_ in positions],
        "rows": rows,
    }
    return orjson.dumps(data).decode().replace("<", "\\u003c")


def _facts(row: Row) -> dict[str, Any]:
    facts: dict[str, Any] = {
        "id": printable(row.id),
        "text": printable(row.text or ""),
        "tags": list(map(printable, row.tags)),
        "state": row.state,
    }
    if row.result and (row.result.tied or row.result.unstable):
        facts["flag"] = "unstable" if row.result.unstable else "tie"
    if row.failure:
        facts["note"] = printable(f"{row.failure.type}: {row.failure.reason}")
    if mover := row.mover:
        facts["moved"] = "worse" if mover.change < 0 else "better"
        ranks = f"Rank of {mover.document}: {mover.ranks}." if mover.document and mover.ranks else ""
        facts["note"] = printable(f"{ranks} {mover.evidence}".strip())
        if mover.cause != "unknown":
            facts["cause"] = CAUSES[mover.cause]
    return facts


def _title(fields: dict[str, Any]) -> str:
    texts = (value if isinstance(value, str) else orjson.dumps(value).decode() for value in fields.values() if value)
    return printable(cut(" · ".join(" ".join(text.split()) for text in texts), _LONGEST_TITLE))
