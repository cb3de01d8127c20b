"""The ratings of a plain `_rank_eval` body."""

from collections.abc import Iterator

from rankcheck.inputs.readers.nodes import Node
from rankcheck.inputs.readers.rows import Query, Row
from rankcheck.querydsl.fields import field_uses
from rankcheck.wording import quoted


def read_rank_eval(root: Node) -> Iterator[Row]:
    seen = set()
    for item in root.first("requests").items():
        query = Query(item.required("id").text, _text(item), (), item.first("params").mapping())
        if query.id in seen:
            item.first("id").problem(f"is {quoted(query.id)} again. Give each request its own id.")
            continue
        seen.add(query.id)
        yield item.row(query)
        for rating in item.required("ratings").items():
            yield rating.row(query, rating.required("_id").text, rating.required("rating").text)


def _text(item: Node) -> str | None:
    """The words searched for, where there is no doubt about them."""
    params = item.first("params").mapping()
    values = [params["query"]] if "query" in params else list(params.values())
    values = values or [use.text for use in field_uses(item.first("request").mapping())]
    texts = {value for value in values if isinstance(value, str)}
    return texts.pop() or None if len(texts) == 1 else None
