"""By hand: a `_search` for each query, scored by ir_measures. Arguments: URL SUITE.json"""

import json
import sys

from elasticsearch import Elasticsearch
from ir_measures import RR, P, R, calc_aggregate, nDCG
from reading import read_suite

METRICS = {"mrr@10": RR @ 10, "ndcg@10": nDCG @ 10, "precision@10": P @ 10, "recall@10": R @ 10}

url, suite = sys.argv[1:]
index, bodies, grades = read_suite(suite)
client, run = Elasticsearch(url), {}
for id_, body in bodies.items():
    hits = client.search(index=index, query=body["query"], size=10, source=False)["hits"]["hits"]
    run[id_] = {hit["_id"]: 10.0 - rank for rank, hit in enumerate(hits)}
scores = calc_aggregate(METRICS.values(), grades, run)
print(json.dumps({name: scores[metric] for name, metric in METRICS.items()}))
