"""A film catalogue on a real engine, with films arriving and leaving, and a nightly run into a history."""

import csv
import gzip
import json
import random
from collections import defaultdict
from itertools import islice

from rankcheck import Case, History, Suite
from rankcheck.workflows.live import measure_live

MAPPINGS = {"properties": {name: {"type": "text", "analyzer": "english"} for name in ("title", "overview", "actors")}}
FILMS, QUERIES = 2000, 80


def request(fields=("title^3", "overview", "actors"), **options):
    return {"query": {"multi_match": {"query": "{{query}}", "fields": list(fields), **options}}}


def read_films(folder):
    """Every film by its id, and every query's grades by its text."""
    with gzip.open(folder / "movies" / "movies-corpus.jsonl.gz", "rt", encoding="utf-8") as lines:
        films = {row["id"]: {name: row.get(name) for name in MAPPINGS["properties"]} for row in map(json.loads, lines)}
    grades = defaultdict(dict)
    with gzip.open(folder / "movies" / "movies-judgments.tsv.gz", "rt", encoding="utf-8") as lines:
        for _, query, film, grade in list(csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]:
            grades[query][film] = int(grade)
    return films, grades


class Catalogue:
    """The first night's top 10 is judged, as in the judging loop. A film that arrives later has no judgment."""

    def __init__(self, data, make_index, server, cluster, folder, seed=0):
        self.films, self.grades = data
        self.server, self.cluster, self.history = server, cluster, History(folder)
        self.random = random.Random(seed)
        shuffled = self.random.sample(sorted(self.films), len(self.films))
        self.present, self.waiting = shuffled[:FILMS], shuffled[FILMS:]
        index = make_index({film: self.films[film] for film in self.present}, MAPPINGS)
        self.suite = Suite(name="films", index=index, request=request(), cases=list(islice(self._cases(), QUERIES)))
        self.judge((id_, hit) for id_, query in cluster.evaluate(self.suite).queries.items() for hit in query.hits)

    def _cases(self):
        """Queries that each want two films that no earlier one wants. The log is mostly about a few series."""
        present, wanted = set(self.present), set()
        for text in self.random.sample(sorted(self.grades), len(self.grades)):
            ratings = {film: grade for film, grade in self.grades[text].items() if film in present}
            if len(more := {film for film, grade in ratings.items() if grade} - wanted) >= 2:
                wanted |= more
                yield Case(id=text, query=text, ratings=ratings)

    def judge(self, hits):
        """The crowd's grade for each pair of query and film, or 0 where it gave none."""
        ratings = {case.id: dict(case.ratings) for case in self.suite.cases}
        for query, film in hits:
            ratings[query][film] = self.grades[query].get(film, 0)
        cases = [case.model_copy(update={"ratings": ratings[case.id]}) for case in self.suite.cases]
        self.suite = self.suite.changed(cases=cases)

    def deploy(self, body):
        self.suite = self.suite.changed(request=body)

    def pin_an_unjudged_film(self, query):
        def pinned(case):
            film = next(film for film in self.present if film not in case.ratings)
            clauses = [request()["query"], {"ids": {"values": [film], "boost": 100}}]
            return case.model_copy(update={"request": {"query": {"bool": {"should": clauses}}}})

        self.suite = self.suite.changed(cases=[pinned(one) if one.id == query else one for one in self.suite.cases])

    def night(self, leaving=0.003, arriving=0.003):
        lines = []
        for _ in range(round(leaving * FILMS)):
            lines.append({"delete": {"_id": self.present.pop(self.random.randrange(len(self.present)))}})
        for _ in range(round(arriving * FILMS)):
            self.present.append(film := self.waiting.pop())
            lines += [{"index": {"_id": film}}, self.films[film]]
        if lines:
            self.server.call("POST", f"{self.suite.index}/_bulk?refresh=true", lines)
        return measure_live(self.cluster, self.suite, self.history)
