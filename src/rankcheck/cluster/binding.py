"""Find the concrete index that holds each judged document now. Judgments name none, and the server needs one."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from rankcheck.cluster.connection import Connection
from rankcheck.cluster.load import Progress
from rankcheck.cluster.shards import whole_search
from rankcheck.cluster.sources import ids_in
from rankcheck.cluster.target import Fields
from rankcheck.errors import InputError, RefusedError
from rankcheck.run import Target
from rankcheck.wording import quoted, suggestion

_IDS_PER_SEARCH = 5000
_PHRASES_PER_SEARCH = 500  # each is a clause, and a query may hold 1,024
_WHOLE_NUMBER_TYPES = {"long", "integer", "short", "byte", "unsigned_long"}

Lookup = Callable[[list[str]], dict[str, Any]]
Place = tuple[str, str]  # concrete index and `_id`


@dataclass
class Binding:
    indices: set[str]
    default_index: str
    id_field: str | None = None
    places: dict[str, Place] = field(default_factory=dict)
    missing: set[str] | None = None  # None when the documents could not be looked up
    repeated: set[str] = field(default_factory=set)

    def place(self, id_: str) -> Place:
        """One place only: a rating for every copy would inflate the number of relevant documents."""
        return self.places.get(id_) or (self.default_index, id_)


class Binder:
    def __init__(self, connection: Connection, target: Target, fields: Fields) -> None:
        self._connection, self._target, self._indices, self._fields = connection, target, list(target.indices), fields

    def bind(self, ids: Collection[str], id_field: str | None, progress: Progress) -> Binding:
        binding = Binding(set(self._indices), self._indices[0], self._source_field(id_field))
        query, per_search = self._lookup(binding.id_field)
        if query is None:
            return binding
        binding.missing = set()
        ordered = sorted(ids)
        try:
            for start in range(0, len(ordered), per_search):
                progress("Finding judged documents", start, len(ordered))
                self._locate(ordered[start : start + per_search], query, binding)
        except RefusedError as error:
            if error.status != 400 or binding.id_field is None:
                raise
            binding.missing = None  # the field is in the source, but cannot be searched for these ids
        return binding

    def _source_field(self, id_field: str | None) -> str | None:
        if id_field in (None, "_id"):
            return None
        assert id_field
        parent = id_field.rpartition(".")[0]
        if self._fields.get(parent, set()) - {"object", "nested", "flattened", "flat_object"}:
            id_field = parent  # a multi-field, such as sku.keyword, has no source of its own
        query = {"bool": {"should": [{"exists": {"field": id_field}}, {"match_all": {}}]}}
        hits = self._search({"query": query, "size": 10, "_source": [id_field]})["hits"]
        if not any(ids_in(hit, id_field) for hit in hits):
            raise InputError(
                f"id_field: the documents of {self._target.name} have no {quoted(id_field)} in their _source."
                f"{suggestion(id_field, self._fields.keys() - {id_field})} Name the field that holds the judged ids."
            )
        return id_field

    def _lookup(self, id_field: str | None) -> tuple[Lookup | None, int]:
        """A query that finds documents by their judged ids, if there is one, and how many ids it takes."""
        if id_field is None:
            return lambda ids: {"ids": {"values": ids}}, _IDS_PER_SEARCH
        types = self._fields.get(id_field, set())
        if types and types <= _WHOLE_NUMBER_TYPES:
            return lambda ids: {"terms": {id_field: [i for i in ids if re.fullmatch(r"-?[0-9]+", i)]}}, _IDS_PER_SEARCH
        if exact := [name for name in (id_field, f"{id_field}.keyword") if self._fields.get(name) == {"keyword"}]:
            return lambda ids: {"terms": {exact[0]: ids}}, _IDS_PER_SEARCH
        if types:
            return lambda ids: {"bool": {"should": [{"match_phrase": {id_field: i}} for i in ids]}}, _PHRASES_PER_SEARCH
        return None, 0

    def _locate(self, ids: list[str], query: Lookup, binding: Binding) -> None:
        assert binding.missing is not None
        # In one index there is nothing to find out but absence, and counting is ten times faster than fetching.
        if len(self._indices) == 1 and binding.id_field is None and self._count(query(ids)) == len(ids):
            return
        wanted = set(ids)
        for hit in self._holders(ids, query, binding.id_field):
            place = hit["_index"], hit["_id"]
            for id_ in wanted.intersection(ids_in(hit, binding.id_field)):
                if binding.places.setdefault(id_, place) != place:
                    binding.repeated.add(id_)
        binding.missing.update(id_ for id_ in ids if id_ not in binding.places)

    def _count(self, query: dict[str, Any]) -> int | None:
        try:
            return int(self._search({"query": query, "size": 0, "track_total_hits": True})["total"]["value"])
        except RefusedError as error:
            if error.status != 400:
                raise
            return None

    def _holders(self, ids: list[str], query: Lookup, id_field: str | None) -> Iterator[dict[str, Any]]:
        """Halves the ids where they are too many for the index's result window, or are held too many times."""
        body = {
            "query": {"constant_score": {"filter": query(ids)}},
            "size": max(2 * len(ids), 10),
            "_source": [id_field] if id_field else False,
        }
        try:
            hits = self._search(body)["hits"]
            if len(hits) < max(2 * len(ids), 10) or len(ids) == 1:
                yield from hits
                return
        except RefusedError as error:
            if error.status != 400 or len(ids) == 1:
                raise
        for half in (ids[: len(ids) // 2], ids[len(ids) // 2 :]):
            yield from self._holders(half, query, id_field)

    def _search(self, body: dict[str, Any]) -> Any:
        return whole_search(self._connection, self._target, body)["hits"]
