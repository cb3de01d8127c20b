"""Digests of the text of some hits. A copy in another shard gets another score, so only its text gives it away."""

import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from hashlib import sha256
from typing import Any

import orjson

from rankcheck.cluster.hits import Place
from rankcheck.cluster.locator import DocumentLocator, source_of
from rankcheck.cluster.summaries import fetch_sources
from rankcheck.cluster.target import Fields
from rankcheck.cluster.throttle import MAX_BATCH_BYTES
from rankcheck.querydsl.fields import TEXT_TYPES, field_uses
from rankcheck.runs.rankings import DIGESTED_HITS, Rankings
from rankcheck.runs.target import Target
from rankcheck.suite.model import Case

_QUERIES = 50


def searched_texts(bodies: Collection[Mapping[str, Any]], fields: Fields, target: Target) -> list[str]:
    """The source fields whose words are searched. A copy may well differ in the others, such as an id or a date."""
    patterns = {use.field for body in bodies for use in field_uses(body) if use.text is not None} if bodies else {"*"}
    worded = [name for name, types in fields.items() if types & {*TEXT_TYPES, "keyword"}]
    searched = {name for name in worded if any(fnmatchcase(name, pattern) for pattern in patterns)}
    mapping = next(iter(target.indices.values())).index_mapping()
    return sorted({origin for name in searched for origin in mapping.origins(source_of(name, fields))})


def sampled_hits(cases: Sequence[Case], found: Rankings) -> list[str]:
    """The top hits of a seeded sample of the judged queries, one query after another."""
    judged = [found.queries[case.id].hits for case in cases if case.ratings and case.id in found.queries]
    lists = [hits for hits in judged if len(hits) > 1]
    return [hit for hits in random.Random(0).sample(lists, min(len(lists), _QUERIES)) for hit in hits[:DIGESTED_HITS]]


def fetch_digests(
    locator: DocumentLocator, places: Mapping[str, Place], fields: list[str]
) -> Iterator[tuple[str, str]]:
    """In the order of `places`. Where documents are large, the first ones must do."""
    fetched = 0
    for id_, source in fetch_sources(locator, places, fields):
        text = orjson.dumps(source, option=orjson.OPT_SORT_KEYS)
        yield id_, sha256(text).hexdigest()[:12]
        fetched += len(text)
        if fetched > 2 * MAX_BATCH_BYTES:
            return
