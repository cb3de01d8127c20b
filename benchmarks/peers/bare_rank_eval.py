"""By hand: one `_rank_eval` call for each metric. Arguments: URL SUITE.json METRIC..."""

import json
import sys

from elasticsearch import Elasticsearch
from reading import read_suite

METRICS = {
    "mrr@10": {"mean_reciprocal_rank": {"k": 10}},
    "es_ndcg@10": {"dcg": {"k": 10, "normalize": True}},
    "es_precision@10": {"precision": {"k": 10}},
    "recall@10": {"recall": {"k": 10}},
}

url, suite, *names = sys.argv[1:]
index, bodies, grades = read_suite(suite)
requests = [
    {"id": id_, "request": body, "ratings": [{"_index": index, "_id": d, "rating": g} for d, g in grades[id_].items()]}
    for id_, body in bodies.items()
]
client = Elasticsearch(url, request_timeout=600)
scores = {
    name: client.rank_eval(index=index, requests=requests, metric=METRICS[name])["metric_score"] for name in names
}
print(json.dumps(scores))
