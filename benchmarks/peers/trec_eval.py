"""pytrec_eval on rankcheck's default metrics. Arguments: QRELS RESULTS"""

import json
import sys
from pathlib import Path
from statistics import fmean

import pytrec_eval

with Path(sys.argv[1]).open() as qrels, Path(sys.argv[2]).open() as results:
    evaluator = pytrec_eval.RelevanceEvaluator(
        pytrec_eval.parse_qrel(qrels), {"recip_rank", "ndcg_cut_10", "recall_10"}
    )
    queries = evaluator.evaluate(pytrec_eval.parse_run(results)).values()
scores = {
    "mrr@10": fmean(query["recip_rank"] * (query["recip_rank"] >= 0.1) for query in queries),
    "ndcg@10": fmean(query["ndcg_cut_10"] for query in queries),
    "recall@10": fmean(query["recall_10"] for query in queries),
}
print(json.dumps(scores))
