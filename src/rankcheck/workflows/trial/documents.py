"""The documents to index, and a file of them."""

import json
from typing import Any, NamedTuple

from rankcheck.api.errors import deepest_cause
from rankcheck.files import StrPath
from rankcheck.inputs.input_file import InputFile
from rankcheck.inputs.readers.rows import spelling
from rankcheck.wording import quoted

BATCH_DOCUMENTS = 500
_METADATA = ("_id", "_index", "_type", "_score", "_routing")


class Document(NamedTuple):
    id: str
    source: dict[str, Any]
    routing: str | None = None

    @property
    def size(self) -> int:
        return len(json.dumps(self.source))


def rejection_reason(error: dict[str, Any]) -> str:
    """The outer reason names the field, and the deepest says what is wrong with its value."""
    return "; ".join(dict.fromkeys(filter(None, [error.get("reason"), deepest_cause(error).reason])))


def read_documents(path: StrPath, id_field: str | None) -> list[Document]:
    """JSON Lines or a JSON list: of documents with `_id` or `id`, of search hits, or as `_bulk` takes them."""
    source = InputFile(path)
    if not source.is_structured:
        raise source.refusal(None, 'holds no documents. Give one a line, as in {"_id": "7", "title": "Tea"}.')
    records = source.document if isinstance(source.document, list) else [source.document]
    documents: dict[str, Document] = {}
    places: dict[str, int] = {}
    action: dict[str, Any] | None = None
    for position, record in enumerate(records):
        if not isinstance(record, dict):
            source.problem((position,), "a document must be an object, in braces.")
        elif action is None and len(record) == 1 and isinstance(record.get("index", record.get("create")), dict):
            [action] = record.values()
        else:
            facts, routing = record | (action or {}), (action or {}).get("routing", record.get("_routing"))
            action = None
            # Where judgments go by a source field, any `_id` will do.
            id_ = spelling(facts.get("_id", position + 1 if id_field else facts.get("id")))
            if not id_:
                source.problem((position,), 'this document has no "_id". Add one, or set the suite\'s `id_field`.')
            elif (first := places.setdefault(id_, position)) != position:
                source.problem((position,), f"the id {quoted(id_)} is also on line {source.line((first,))}. Keep one.")
            content = record.get("_source") or {key: value for key, value in record.items() if key not in _METADATA}
            documents[id_] = Document(id_, content, routing)
    source.check()
    if not documents:
        raise source.refusal(None, "holds no documents. Check that it is the right file.")
    return list(documents.values())
