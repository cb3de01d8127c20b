"""The summary fields of the documents that reports show: each fetched once, in answers of bounded size."""

import random
from collections.abc import Iterator, Mapping

import orjson

from rankcheck.cluster.hits import Place, flattened
from rankcheck.cluster.locator import DocumentLocator
from rankcheck.cluster.throttle import MAX_BATCH_BYTES
from rankcheck.progress import Progress, silently
from rankcheck.runs.rankings import Rankings, Summary
from rankcheck.suite.model import Suite

_FEWEST_SHOWN, _MOST_SHOWN = 10, 50  # hits of each query
_FIRST_BATCH, _LARGEST_BATCH = 4, 2000


def shown_documents(suite: Suite, rankings: Rankings) -> set[str]:
    """The top hits, and the relevant documents whether or not they were found."""
    depth = min(max(suite.all_metrics[0].k, _FEWEST_SHOWN), _MOST_SHOWN)
    shown = suite.relevant_documents.difference(rankings.missing_documents or ())
    for ranking in rankings.queries.values():
        for hits in (ranking.hits, *(ranking.hits_at or {}).values()):
            shown.update(hits[:depth])
    return shown


def fetch_summaries(
    locator: DocumentLocator, places: Mapping[str, Place], fields: list[str], progress: Progress
) -> Iterator[tuple[str, Summary]]:
    ids = sorted(places)
    random.Random(0).shuffle(ids)  # so that the first documents stand for the rest
    return fetch_sources(locator, {id_: places[id_] for id_ in ids}, fields, progress)


def fetch_sources(
    locator: DocumentLocator, places: Mapping[str, Place], fields: list[str], progress: Progress = silently
) -> Iterator[tuple[str, Summary]]:
    """A document may be of any size, so batches start small, and grow as far as the largest one seen allows."""
    pending = list(places)
    done, batch, largest = 0, _FIRST_BATCH, 1
    while done < len(pending):
        progress("Fetching summary fields", done, len(pending))
        ids = pending[done : done + batch]
        sources = locator.sources([places[id_] for id_ in ids], fields)
        yield from ((id_, flattened(sources[places[id_]])) for id_ in ids if places[id_] in sources)
        largest = max([largest, *(len(orjson.dumps(source)) for source in sources.values())])
        done, batch = done + len(ids), max(1, min(4 * batch, _LARGEST_BATCH, MAX_BATCH_BYTES // largest))
