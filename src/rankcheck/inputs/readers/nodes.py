"""A value inside a JSON or YAML document, which knows its place. A value of the wrong shape is a recorded problem."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from rankcheck.inputs.input_file import InputFile, Keys
from rankcheck.inputs.readers.rows import Query, Row, spelling
from rankcheck.wording import quoted, some

_KIND_BY_KEY = {
    "format_version": "a stored run",
    "metric_score": "an answer of _rank_eval",
    "hits": "an answer of _search",
    "mappings": "an index's definition",
    "properties": "a mapping",
    "query": "a search body",
    "retriever": "a search body",
}


class Node(NamedTuple):
    source: InputFile
    value: Any
    keys: Keys = ()

    def problem(self, message: str) -> None:
        self.source.problem(self.keys, f"{'.'.join(map(str, self.keys)) or 'the file'} {message}")

    @property
    def description(self) -> str:
        """What a document seems to be, for the message that refuses it."""
        keys = list(self.value) if isinstance(self.value, dict) else []
        if kind := next((kind for key, kind in _KIND_BY_KEY.items() if key in keys), None):
            return f"seems to be {kind}"
        if keys:
            return f"is an object with the keys {some(list(map(quoted, keys)))}"
        return "is a list" if self.value and isinstance(self.value, list) else "is empty, or a lone value"

    def mapping(self) -> dict[str, Any]:
        if isinstance(self.value, dict):
            return self.value
        if self.value is not None:
            self.problem("must be an object, in braces.")
        return {}

    def first(self, *keys: str) -> "Node":
        """The first of these keys that has a value."""
        found = self.mapping()
        for key in keys:
            if found.get(key) is not None:
                return Node(self.source, found[key], (*self.keys, key))
        return Node(self.source, None, (*self.keys, keys[0]))

    def entries(self) -> Iterator[tuple[str, "Node"]]:
        return ((key.strip(), Node(self.source, value, (*self.keys, key))) for key, value in self.mapping().items())

    def items(self) -> Iterator["Node"]:
        if isinstance(self.value, list):
            yield from (Node(self.source, value, (*self.keys, at)) for at, value in enumerate(self.value))
        elif self.value is not None:
            self.problem("must be a list, in brackets.")

    @property
    def text(self) -> str:
        if isinstance(self.value, dict | list):
            self.problem("must be text or a number.")
            return ""
        return spelling(self.value)

    def required(self, *keys: str) -> "Node":
        found = self.first(*keys)
        if found.value is None or found.value == "":
            found.problem("is missing. Add it.")
        return found

    def graded(self, query: Query) -> Iterator[Row]:
        """Of `{document: grade}`, or of a list of relevant documents."""
        if isinstance(self.value, list):
            return (document.row(query, document.text, "1") for document in self.items())
        return (grade.row(query, document, grade.text) for document, grade in self.entries())

    def row(self, query: Query, document: str = "", grade: str = "", judge: str | None = None) -> Row:
        return query, document, grade, judge, self.keys
