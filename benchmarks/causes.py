"""How often the evidence names a change that we made on purpose. See docs/causes.md.

python benchmarks/causes.py --url http://localhost:9200
"""

import argparse
import copy
import csv
import gzip
import json
import random
import re
import unicodedata
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice

from inputs import MOVIES, movies

from rankcheck import Cluster, RefusedError, Suite, compare_live

SCIFACT = MOVIES.parent / "scifact"
QUERIES = 300
# The inert changes touch these fields alone, and no document has either.
INERT_FIELDS = {"subtitle": {"type": "text"}, "withdrawn": {"type": "boolean"}}
INERT = re.compile("|".join(INERT_FIELDS))


@dataclass
class Search:
    """A collection's index and request, in the parts that the changes alter."""

    body_field: str
    properties: dict
    boosts: dict
    number_field: str
    least: int  # of that field, for the filter
    synonyms: list
    function: dict | None = None
    settings: dict = field(default_factory=dict)
    options: dict = field(default_factory=dict)
    filters: list = field(default_factory=list)

    def request(self):
        fields = [f"{name}^{boost}" for name, boost in self.boosts.items()]
        text = {"multi_match": {"query": "{{query}}", "fields": fields, "tie_breaker": 0.3, **self.options}}
        query = {"bool": {"must": text, "filter": self.filters}}
        if self.function:
            query = {"function_score": {"query": query, "field_value_factor": self.function}}
        return {"query": query}

    def analyse(self, fields, *filters, key="analyzer", **definitions):
        own = {"tokenizer": "standard", "filter": ["lowercase", *filters]}
        english = {"no_stop": {"type": "stop"}, "own_s": {"type": "stemmer", "language": "possessive_english"}}
        self.settings["analysis"] = {"analyzer": {"own": own}, "filter": english | definitions}
        for name in fields:
            self.properties[name][key] = "own"

    @property
    def texts(self):
        return ["title", self.body_field]


@dataclass
class Change:
    name: str
    make: Callable[[Search], object]
    named_by: str  # what the evidence must hold


def set_analyzers(search, name):
    for text in search.texts:
        search.properties[text]["analyzer"] = name


def add_synonyms(search):
    synonyms = {"type": "synonym", "synonyms": search.synonyms}
    search.analyse(search.texts, "own_s", "same", "no_stop", "porter_stem", key="search_analyzer", same=synonyms)


def change_function(search):
    search.function = {"field": search.number_field, "modifier": "sqrt", "missing": 1}


CHANGES = [
    Change("a field's boost", lambda s: s.boosts.update({s.body_field: 4}), r"{body} boost 1 → 4"),
    Change("fuzziness", lambda s: s.options.update(fuzziness="AUTO"), "fuzziness none → AUTO"),
    Change("operator", lambda s: s.options.update(operator="and"), "operator or → and"),
    Change("tie breaker", lambda s: s.options.update(tie_breaker=1), "tie_breaker 0.3 → 1"),
    Change("a function", change_function, r"{number} \((modifier log2p → sqrt|a new function)\)"),
    Change("a filter", lambda s: s.filters.append({"range": {s.number_field: {"gte": s.least}}}), "filter {number} >="),
    Change("a dropped field", lambda s: s.boosts.pop("title"), "title.*the request no longer searches it"),
    Change("a field's type", lambda s: s.properties.update(title={"type": "keyword"}), "title.*type text → keyword"),
    Change("BM25's b", lambda s: s.settings.update(similarity={"default": {"type": "BM25", "b": 0.1}}), "b 0.75 → 0.1"),
    Change("no stemmer", lambda s: set_analyzers(s, "standard"), "english → standard"),
    Change("another stemmer", lambda s: s.analyse(s.texts, "own_s", "no_stop", "kstem"), "english → own"),
    Change("synonyms", add_synonyms, "search analyzer english → own"),
    Change(
        "n-grams",
        lambda s: s.analyse(["title"], "grams", grams={"type": "edge_ngram", "min_gram": 2, "max_gram": 10}),
        "title.*english → own",
    ),
    Change(
        "folding",
        lambda s: s.analyse(s.texts, "asciifolding", "own_s", "no_stop", "porter_stem"),
        "english → own",
    ),
]


def with_inert_changes(search, remapped):
    search.boosts["subtitle"] = 7
    search.filters.insert(0, {"bool": {"must_not": {"exists": {"field": "withdrawn"}}}})
    if remapped:
        search.properties["subtitle"] = {"type": "text", "analyzer": "whitespace"}


def drops_an_accent(query, film):
    words = (word for word in film["title"].lower().split() if not word.isascii())
    return any(
        unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode() in query.split() for word in words
    )


def films():
    documents, mappings, rows = movies()
    texts, ratings = {}, defaultdict(dict)
    for id_, text, document, grade in rows:
        texts[id_], ratings[id_][document] = text, int(grade)
    judged = [id_ for id_ in texts if any(ratings[id_].values())]
    # In a plain sample, folding would move no query.
    accented = [
        id_
        for id_ in judged
        if any(drops_an_accent(texts[id_], documents[one]) for one in ratings[id_] if ratings[id_][one])
    ]
    rng = random.Random(0)
    ids = dict.fromkeys([*accented[:30], *rng.sample(judged, QUERIES)])
    cases = [{"id": id_, "query": texts[id_], "ratings": ratings[id_]} for id_ in islice(ids, QUERIES)]
    search = Search(
        "overview",
        mappings["properties"] | INERT_FIELDS,
        {"title": 3, "overview": 1, "actors": 1, "subtitle": 2},
        "votes",
        800,
        ["war, battle, fight", "man, guy, boy", "movie, film, story", "love, romance", "dead, death, kill"],
        {"field": "votes", "modifier": "log2p", "missing": 1},
    )
    return documents, cases, search


def scifact():
    with gzip.open(SCIFACT / "corpus.jsonl.gz") as lines:
        rows = list(map(json.loads, lines))
    documents = {
        row["_id"]: {"title": row["title"], "text": row["text"], "words": len(row["text"].split())} for row in rows
    }
    texts = {row["_id"]: row["text"] for row in map(json.loads, (SCIFACT / "queries.jsonl").read_bytes().splitlines())}
    ratings = defaultdict(dict)
    for id_, document, grade in list(
        csv.reader((SCIFACT / "qrels" / "test.tsv").read_text().splitlines(), delimiter="\t")
    )[1:]:
        ratings[id_][document] = int(grade)
    properties = {name: {"type": "text", "analyzer": "english"} for name in ("title", "text")}
    search = Search(
        "text",
        properties | {"words": {"type": "integer"}} | INERT_FIELDS,
        {"title": 1, "text": 1, "subtitle": 2},
        "words",
        180,
        ["cancer, tumor, carcinoma", "increase, raise, elevate", "mice, mouse, rat", "risk, hazard", "cell, tissue"],
    )
    return documents, [{"id": id_, "query": texts[id_], "ratings": ratings[id_]} for id_ in ratings], search


def load(cluster, name, documents, search):
    settings = {"number_of_shards": 1, "number_of_replicas": 0, **search.settings}
    wanted = {*search.boosts, search.number_field, "title", "withdrawn"}
    properties = {key: value for key, value in search.properties.items() if key in wanted}
    cluster.call("PUT", name, body={"settings": settings, "mappings": {"properties": properties}})
    sources = ((id_, {key: source[key] for key in wanted & source.keys()}) for id_, source in documents.items())
    lines = [line for id_, source in sources for line in ({"index": {"_id": id_}}, source)]
    assert not cluster.call("POST", name, "_bulk", body=lines, params={"refresh": True})["errors"]


def measure(cluster, collection, only):
    """Yields each change with the search that it made and its movers; with None where the engine lacks a part."""
    documents, cases, base = collection()
    first, second = (f"rankcheck-causes-{uuid.uuid4().hex[:8]}" for _ in range(2))

    def suite(index, search):
        return Suite(index=index, request=search.request(), cases=cases, summary_fields=["title"])

    try:
        load(cluster, first, documents, base)
        baseline = cluster.evaluate(suite(first, base))
        for change in (change for change in CHANGES if re.search(only, change.name)):
            search = copy.deepcopy(base)
            change.make(search)
            remapped = (search.properties, search.settings) != (base.properties, base.settings)
            with_inert_changes(search, remapped)
            try:
                if remapped:
                    load(cluster, second, documents, search)
            except RefusedError:
                yield change, search, None
                continue
            yield change, search, compare_live(cluster, suite(second if remapped else first, search), baseline).movers
            cluster.call("DELETE", second, params={"ignore_unavailable": True})
    finally:
        cluster.call("DELETE", f"{first},{second}", params={"ignore_unavailable": True})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", required=True)
    parser.add_argument("--only", default="", help="A pattern for the names of the changes to make.")
    parser.add_argument("--show", type=int, default=0, help="Print this many sentences of each kind.")
    options = parser.parse_args()
    totals = Counter()
    print("| collection | change | examined | named | other | inert named |\n| --- | --- | --: | --: | --: | --: |")
    with Cluster(options.url) as cluster:
        for collection in (films, scifact):
            for change, search, movers in measure(cluster, collection, options.only):
                if movers is None:
                    print(f"| {collection.__name__} | {change.name} | the engine lacks it | | | |")
                    continue
                pattern = change.named_by.format(body=search.body_field, number=search.number_field)
                examined = [mover for mover in movers if mover.cause != "not_examined"]
                named = [mover for mover in examined if re.search(pattern, mover.evidence)]
                others = [mover for mover in examined if mover not in named]
                # A sentence may list the fields that were searched, which blames none of them.
                inert = [one for one in examined if INERT.search(one.reason + one.evidence.replace(", subtitle", ""))]
                counts = {"examined": len(examined), "named": len(named), "other": len(others), "inert": len(inert)}
                totals.update(counts)
                print(
                    f"| {collection.__name__} | {change.name} | {' | '.join(map(str, counts.values()))} |", flush=True
                )
                for kind, shown in (("named", named), ("other", others), ("inert", inert)):
                    for mover in shown[: options.show]:
                        print(f"    {kind}: [{mover.cause}; {mover.reason}] {mover.text}: {mover.evidence}")
    print(f"| all | | {' | '.join(map(str, totals.values()))} |")


if __name__ == "__main__":
    main()
