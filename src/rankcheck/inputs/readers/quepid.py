"""Quepid's JSON exports: a case, its ratings alone, or a book. Its CSV exports are tables."""

from collections.abc import Iterator

from rankcheck.inputs.readers.nodes import Node
from rankcheck.inputs.readers.rows import Query, Row


def _query(entry: Node) -> Query:
    options = entry.first("options").value
    return Query(None, entry.required("query_text", "query").text, (), options if isinstance(options, dict) else {})


def read_case(root: Node) -> Iterator[Row]:
    for entry in root.first("queries").items():
        query, ratings = _query(entry), entry.first("ratings")
        yield entry.row(query)
        if isinstance(ratings.value, dict):
            yield from ratings.graded(query)
            continue
        for rating in ratings.items():
            yield rating.row(query, rating.required("doc_id").text, rating.first("rating").text)


def read_book(root: Node) -> Iterator[Row]:
    for pair in root.first("query_doc_pairs").items():
        query, document = _query(pair), pair.required("doc_id").text
        yield pair.row(query)
        for vote in pair.first("judgements").items():
            if not (vote.first("unrateable").value or vote.first("judge_later").value):
                yield vote.row(query, document, vote.first("rating").text, str(vote.keys))
