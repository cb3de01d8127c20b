"""Seeded inputs for the benchmarks."""

import csv
import gzip
import json
import random
from itertools import accumulate, islice
from pathlib import Path

MOVIES = Path(__file__).resolve().parents[2] / "shared" / "data" / "movies"
MOVIE_FIELDS = ["title^2", "overview", "actors", "director"]
TEXT = {"properties": {"title": {"type": "text"}, "body": {"type": "text"}}}


def corpus(size):
    """Words follow Zipf's law, less the fifty commonest, which an analyzer would drop."""
    rng, words = random.Random(1), [f"w{number}" for number in range(50, 50_000)]
    weights = list(accumulate(1 / number for number in range(50, 50_000)))

    def text(length):
        return " ".join(rng.choices(words, cum_weights=weights, k=length))

    return {f"d{number}": {"title": text(6), "body": text(40)} for number in range(size)}


def judgments(documents, queries):
    """Each query is three words of one document, which is graded 3. Nineteen others get 0, 1 or 2."""
    rng, ids = random.Random(2), list(documents)
    for number in range(queries):
        best, *others = rng.sample(ids, 20)
        query = " ".join(rng.sample(" ".join(documents[best].values()).split(), 3))
        yield f"q{number}", query, best, 3
        yield from ((f"q{number}", query, id_, rng.choice([0, 0, 1, 2])) for id_ in others)


def movies():
    """Documents, mappings and judgments."""
    with gzip.open(MOVIES / "movies-corpus.jsonl.gz") as lines:
        documents = {film["id"]: film for film in map(json.loads, lines)}
    with gzip.open(MOVIES / "movies-judgments.tsv.gz", "rt", encoding="utf-8", newline="") as lines:
        rows = list(csv.reader(lines, delimiter="\t"))[1:]
    return documents, json.loads((MOVIES / "movies-index-settings.json").read_bytes())["mappings"], rows


def load(cluster, index, documents, mappings, shards=1):
    cluster.call("DELETE", index, params={"ignore_unavailable": True})
    settings = {"number_of_shards": shards, "number_of_replicas": 0}
    cluster.call("PUT", index, body={"settings": settings, "mappings": mappings})
    items = iter(documents.items())
    while batch := list(islice(items, 5000)):
        lines = [line for id_, source in batch for line in ({"index": {"_id": id_}}, source)]
        assert not cluster.call("POST", index, "_bulk", body=lines)["errors"]
    cluster.call("POST", index, "_refresh")
    cluster.call("POST", index, "_forcemerge", params={"max_num_segments": 1})  # no merge runs during the timing
    cluster.call("POST", index, "_refresh")


def write_table(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("query_id", "query", "doc_id", "grade"), *rows])
    return path


def write_suite(path, index, fields, rows):
    request = {"query": {"multi_match": {"query": "{{query}}", "fields": fields}}}
    table = write_table(path.with_suffix(".csv"), rows)
    path.write_text(json.dumps({"index": index, "judgments": table.name, "request": request}))
    return path


def write_trec(folder, queries, depth):
    rng = random.Random(3)
    with (folder / "qrels").open("w") as qrels, (folder / "results").open("w") as results:
        for query in range(queries):
            hits = rng.sample(range(8_000_000), depth)
            scores = sorted((rng.uniform(5, 30) for _ in hits), reverse=True)
            ranked = enumerate(zip(hits, scores, strict=True), 1)
            results.writelines(f"{query} Q0 D{hit} {rank} {score:.4f} run\n" for rank, (hit, score) in ranked)
            qrels.writelines(f"{query} 0 D{hit} {rng.randint(0, 3)}\n" for hit in rng.sample(hits[:100], 20))
    return folder / "qrels", folder / "results"
