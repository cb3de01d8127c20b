"""Find the concrete index that holds each judged document now. Judgments name none, and the server needs one."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from rankcheck.cluster.connection import Connection
from rankcheck.cluster.hits import Place, ids_in
from rankcheck.cluster.shards import whole_search
from rankcheck.cluster.target import Fields
from rankcheck.errors import InputError, RefusedError
from rankcheck.progress import Progress
from rankcheck.runs.target import Target
from rankcheck.wording import quoted, suggestion

_IDS_PER_SEARCH = 5000
_PHRASES_PER_SEARCH = 500  # each is a clause, and a query may hold 1,024
_TOO_MANY = (400, 413)
_WHOLE_NUMBER_TYPES = {"long", "integer", "short", "byte", "unsigned_long"}

Lookup = Callable[[list[str]], dict[str, Any]]


@dataclass
class Locations:
    indices: set[str]
    default_index: str
    id_field: str | None = None
    places: dict[str, Place] = field(default_factory=dict)
    missing: set[str] | None = None  # None when the documents could not be looked up
    repeated: set[str] = field(default_factory=set)

    def place(self, id_: str) -> Place:
        """One place only: a rating for every copy would inflate the number of relevant documents."""
        return self.places.get(id_) or (self.default_index, id_)


class DocumentLocator:
    def __init__(self, connection: Connection, target: Target, fields: Fields, id_field: str | None) -> None:
        self._connection, self._target, self._indices, self._fields = connection, target, list(target.indices), fields
        self.id_field = self._source_field(id_field)

    def locate(self, ids: Collection[str], progress: Progress) -> Locations:
        locations = Locations(set(self._indices), self._indices[0], self.id_field)
        query, per_search = self._lookup(locations.id_field)
        if query is None:
            return locations
        locations.missing = set()
        ordered = sorted(ids)
        try:
            for start in range(0, len(ordered), per_search):
                progress("Finding judged documents", start, len(ordered))
                self._locate(ordered[start : start + per_search], query, locations)
        except RefusedError as error:
            if error.status != 400 or locations.id_field is None:
                raise
            locations.missing = None  # the field is in the source, but cannot be searched for these ids
        return locations

    def query(self, ids: list[str]) -> dict[str, Any] | None:
        """One that finds the documents with these judged ids. None if their field cannot be searched."""
        lookup, _ = self._lookup(self.id_field)
        return lookup(ids) if lookup else None

    def sources(self, places: Collection[Place], fields: Collection[str]) -> dict[Place, dict[str, Any]]:
        """These source fields of each document that is still there."""
        hits = self._holders(sorted({id_ for _, id_ in places}), _by_ids, sorted(fields))
        found = {(hit["_index"], hit["_id"]): hit.get("_source", {}) for hit in hits}
        return {place: found[place] for place in places if place in found}

    def _source_field(self, id_field: str | None) -> str | None:
        if id_field in (None, "_id"):
            return None
        assert id_field
        id_field = source_of(id_field, self._fields)
        query = {"bool": {"should": [{"exists": {"field": id_field}}, {"match_all": {}}]}}
        hits = self._search({"query": query, "size": 10, "_source": [id_field]})["hits"]
        if not any(ids_in(hit["_id"], hit.get("_source"), id_field) for hit in hits):
            raise InputError(
                f"id_field: the documents of {self._target.name} have no {quoted(id_field)} in their _source."
                f"{suggestion(id_field, self._fields.keys() - {id_field})} Name the field that holds the judged ids."
            )
        return id_field

    def _lookup(self, id_field: str | None) -> tuple[Lookup | None, int]:
        """A query that finds documents by their judged ids, if there is one, and how many ids it takes."""
        if id_field is None:
            return _by_ids, _IDS_PER_SEARCH
        types = self._fields.get(id_field, set())
        if types and types <= _WHOLE_NUMBER_TYPES:
            return lambda ids: {"terms": {id_field: [i for i in ids if re.fullmatch(r"-?[0-9]+", i)]}}, _IDS_PER_SEARCH
        if exact := [name for name in (id_field, f"{id_field}.keyword") if self._fields.get(name) == {"keyword"}]:
            return lambda ids: {"terms": {exact[0]: ids}}, _IDS_PER_SEARCH
        if types:
            return lambda ids: {"bool": {"should": [{"match_phrase": {id_field: i}} for i in ids]}}, _PHRASES_PER_SEARCH
        return None, 0

    def _locate(self, ids: list[str], query: Lookup, locations: Locations) -> None:
        assert locations.missing is not None
        # In one index there is nothing to find out but absence, and counting is ten times faster than fetching.
        if len(self._indices) == 1 and locations.id_field is None and self._count(query(ids)) == len(ids):
            return
        wanted = set(ids)
        for hit in self._holders(ids, query, [self.id_field] if self.id_field else []):
            place = hit["_index"], hit["_id"]
            for id_ in wanted.intersection(ids_in(hit["_id"], hit.get("_source"), self.id_field)):
                if locations.places.setdefault(id_, place) != place:
                    locations.repeated.add(id_)
        locations.missing.update(id_ for id_ in ids if id_ not in locations.places)

    def _count(self, query: dict[str, Any]) -> int | None:
        try:
            return int(self._search({"query": query, "size": 0, "track_total_hits": True})["total"]["value"])
        except RefusedError as error:
            if error.status not in _TOO_MANY:
                raise
            return None

    def _holders(self, ids: list[str], query: Lookup, fields: list[str]) -> Iterator[dict[str, Any]]:
        """Halves the ids where they are too many for a proxy or the result window, or are held too many times."""
        body = {
            "query": {"constant_score": {"filter": query(ids)}},
            "size": max(2 * len(ids), 10),
            "_source": fields or False,
        }
        try:
            hits = self._search(body)["hits"]
            if len(hits) < max(2 * len(ids), 10) or len(ids) == 1:
                yield from hits
                return
        except RefusedError as error:
            if error.status not in _TOO_MANY or len(ids) == 1:
                raise
        for half in (ids[: len(ids) // 2], ids[len(ids) // 2 :]):
            yield from self._holders(half, query, fields)

    def _search(self, body: dict[str, Any]) -> Any:
        return whole_search(self._connection, self._target, body)["hits"]


def source_of(name: str, fields: Fields) -> str:
    """A multi-field, such as sku.keyword, has no source of its own."""
    parent = name.rpartition(".")[0]
    return parent if fields.get(parent, set()) - {"object", "nested", "flattened", "flat_object"} else name


def _by_ids(ids: list[str]) -> dict[str, Any]:
    return {"ids": {"values": ids}}
