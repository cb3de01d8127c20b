"""User Behavior Insights. Queries, impressions and clicks come in any order, and `query_id` joins them."""

import re
import struct
from collections.abc import Collection
from typing import Any

from rankcheck.inputs.clicks.counts import BLANK, DEEPEST, Numbering
from rankcheck.inputs.clicks.log import ClickLog
from rankcheck.inputs.clicks.records import Record, as_text
from rankcheck.wording import count, cut, quoted, some

CLICK_ACTIONS = ("click", "click_through", "item_click")

_HIT_LISTS = ("query_response_hit_ids", "query_response_object_ids")
# Until all files are read, an event is kept in these few bytes: kind, search, query, document, position, application.
_EVENT = struct.Struct("=BqIIbI")
_NO_POSITION = -128
_ORDINAL = re.compile(r"-?\d{1,15}(?:\.0+)?")
# Events are joined one part at a time. All those of a search are in one part.
_PARTS = 256
# The kinds of event. An enum would be slower.
_QUERY, _HIT, _IMPRESSION, _CLICK = range(4)


def is_ubi(record: Record) -> bool:
    return any(key in record for key in ("action_name", "query_attributes", *_HIT_LISTS)) or (
        "user_query" in record and "query_id" in record
    )


class UbiEvents:
    def __init__(self, log: ClickLog, click_actions: Collection[str]) -> None:
        self._log = log
        self._kinds = {"impression": _IMPRESSION} | dict.fromkeys(click_actions, _CLICK)
        self._click_actions = click_actions
        self._parts = [bytearray() for _ in range(_PARTS)]
        self._applications = Numbering(str.strip)
        self._has_impressions = False
        self._other_actions = self._without_id = 0

    def add(self, record: Record) -> None:
        action = record.get("action_name")
        kind = _QUERY if action is None else self._kinds.get(as_text(action))
        if kind is None:
            self._other_actions += 1
            return
        if not (query_id := as_text(record.get("query_id"))):
            self._without_id += 1
            return
        search, query = hash(query_id), self._log.queries[as_text(record.get("user_query"))]
        part = self._parts[search % _PARTS]
        if kind == _QUERY:
            part += _EVENT.pack(kind, search, query, BLANK, _NO_POSITION, BLANK)
            for position, hit in enumerate([] if self._has_impressions else _hits(record), 1):
                part += _EVENT.pack(_HIT, search, query, self._log.documents[as_text(hit)], position, BLANK)
            return
        if kind == _IMPRESSION:
            self._has_impressions = True
        attributes = _child(record, "event_attributes")
        document = self._log.documents[as_text(_child(attributes, "object").get("object_id"))]
        application = self._applications[as_text(record.get("application"))]
        part += _EVENT.pack(kind, search, query, document, _position(attributes), application)

    def count(self) -> None:
        """Add to the log each impression, with whether it was clicked."""
        if not (any(self._parts) or self._other_actions or self._without_id):
            return
        sources = [
            f"application {quoted(cut(name, 40))}" if name else "the events" for name in self._applications.texts
        ]
        unmatched = 0
        while self._parts:
            unmatched += self._count_part(self._parts.pop(), sources)
        shown = '"impression" events' if self._has_impressions else "the hits that each query lists"
        actions = some([quoted(action) for action in self._click_actions])
        self._log.note(f"User Behavior Insights: the impressions are {shown}. The click actions are {actions}.")
        for number, noun, why in (
            (self._other_actions, "event", "of other actions"),
            (self._without_id, "record", "without a query_id"),
            (unmatched, "click", "on a document that has no impression in that search"),
        ):
            if number:
                self._log.note(f"Left out {count(number, noun)} {why}.")
        self._log.end_sources()

    def _count_part(self, part: bytearray, sources: list[str]) -> int:
        """Returns how many clicks have no impression. A repeated event counts once."""
        shown_kind = _IMPRESSION if self._has_impressions else _HIT
        query_of: dict[int, int] = {}
        clicks = set()
        for kind, search, query, document, _, _ in _EVENT.iter_unpack(part):
            if query != BLANK:
                query_of[search] = query
            if kind == _CLICK:
                clicks.add((search, query, document))
        unmatched, seen = set(clicks), set()
        for kind, search, own_query, document, position, application in _EVENT.iter_unpack(part):
            # A page that searches as the user types keeps one query_id for several texts.
            query = own_query or query_of.get(search, BLANK)
            if kind != shown_kind or (impression := (search, query, document)) in seen:
                continue
            seen.add(impression)
            is_clicked = impression in clicks or (search, BLANK, document) in clicks
            if is_clicked:
                unmatched -= {impression, (search, BLANK, document)}
            place = None if position == _NO_POSITION else position
            self._log.add(sources[application], query, document, place, 1, is_clicked)
        return len(unmatched)


def _child(record: Record, key: str) -> Record:
    child = record.get(key)
    return child if isinstance(child, dict) else {}


def _hits(record: Record) -> list[Any]:
    return next((hits[:DEEPEST] for key in _HIT_LISTS if isinstance(hits := record.get(key), list)), [])


def _position(attributes: Record) -> int:
    for holder in (attributes, _child(attributes, "object")):
        position = holder.get("position")
        ordinal = position.get("ordinal") if isinstance(position, dict) else position
        if isinstance(ordinal, int) and 0 <= ordinal <= DEEPEST:
            return ordinal
        if _ORDINAL.fullmatch(text := as_text(ordinal)):
            return max(-1, min(int(float(text)), DEEPEST + 1))
    return _NO_POSITION
