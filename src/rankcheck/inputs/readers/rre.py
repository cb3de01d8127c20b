"""Ratings of the Rated Ranking Evaluator. A group's queries share its documents, and outer levels may be missing."""

from collections import Counter
from collections.abc import Iterator

from rankcheck.inputs.readers.nodes import Node
from rankcheck.inputs.readers.rows import Query, Row, spelling

# What RRE gives a listed document that has no gain, on its default scale of 0 to 3.
_DEFAULT_GRADE = "2"


def read_rre(root: Node) -> Iterator[Row]:
    root.source.id_field = root.first("id_field").text or "id"
    seen: Counter[str] = Counter()
    for topic in _level(root, "topics"):
        for group in _level(topic, "query_groups"):
            levels = (level for level in (topic, group) if level is not root)
            tags = tuple(filter(None, (level.first("name", "description").text for level in levels)))
            for entry in group.required("queries").items():
                params = {key.lstrip("$"): value for key, value in entry.required("placeholders").mapping().items()}
                text = spelling(params.pop("query", None)) or None
                name = text or " ".join(map(spelling, params.values()))
                seen[name] += 1
                id_ = f"{name} ({seen[name]})" if seen[name] > 1 else None if text else name
                query = Query(id_, text, tags, params)
                yield entry.row(query)
                holder = entry if "relevant_documents" in entry.mapping() else group
                yield from _ratings(holder.first("relevant_documents"), query)


def _level(parent: Node, key: str) -> Iterator[Node]:
    return parent.first(key).items() if key in parent.mapping() else iter([parent])


def _ratings(documents: Node, query: Query) -> Iterator[Row]:
    for key, entry in documents.entries():
        if isinstance(entry.value, list):
            yield from (document.row(query, document.text, key) for document in entry.items())
        elif grade := entry.first("gain", "rating", "grade").text:
            yield entry.row(query, key, grade)
        else:
            entry.source.note("default_grade", f"a document listed without a gain has grade {_DEFAULT_GRADE}.")
            yield entry.row(query, key, _DEFAULT_GRADE)
