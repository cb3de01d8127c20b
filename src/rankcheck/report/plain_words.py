"""Metrics and outcomes for a reader who does not know the field."""

from rankcheck.report import numbers
from rankcheck.report.view import Status, View
from rankcheck.scoring.metrics import Metric
from rankcheck.wording import count

HEADLINES: dict[Status, str] = {
    "incomplete": "Search could not be fully measured",
    "regressed": "Search got worse",
    "failed": "Search is below its standard",
    "inconclusive": "No clear change",
    "unchanged": "Search is holding steady",
    "improved": "Search got better",
    "passed": "Search meets its standard",
    "measured": "How well search is doing",
}
CAUSES = {
    "missing": "Missing from the index",
    "no_longer_matches": "No longer matches",
    "lost_term": "Lost a term",
    "outranked": "Outranked",
    "tie": "Only a tie",
    "shard_statistics": "Only shard statistics",
    "unknown": "Cause unknown",
}
_MEANINGS = {
    "mrr": "How soon the first relevant result comes",
    "ndcg": "How close the top {k} is to the ideal order",
    "es_ndcg": "How close the returned results are to the ideal order",
    "recall": "Share of relevant documents in the top {k}",
    "precision": "Share of the top {k} that is relevant",
    "es_precision": "Share of the returned results that is relevant",
    "map": "How early all the relevant documents come",
    "success": "Share of queries with a relevant result in the top {k}",
    "dcg": "Total worth of the top {k}, where earlier counts for more",
    "err": "How soon a reader is likely to be satisfied",
    "judged": "Share of the top {k} that has a judgment",
}


def meaning(name: str) -> str:
    metric = Metric.parse(name)
    return _MEANINGS.get(metric.name, "").format(k=metric.k)


def headline(view: View) -> str:
    if not view.run.queries:
        return "Search could not be measured"
    if view.status == "regressed" and view.broken_rules == view.run.broken_rules:
        return HEADLINES["failed"]  # only floors or expectations, which may have been broken before
    return HEADLINES[view.status]


def outcomes(view: View) -> list[str]:
    """What the ranks mean for someone who searches."""
    *before, now = view.spreads.values()
    total, k = sum(bucket.queries for bucket in now), view.run.headline.k
    if not total:
        return []

    def share(position: int) -> str:
        queries = now[position].queries
        phrase = f"{queries:,} of {count(total, 'query')} ({numbers.percent(queries / total)})"
        if not before:
            return phrase
        was = before[0][position].queries
        return (
            f"{phrase}, as before" if was == queries else f"{phrase}, {'up' if queries > was else 'down'} from {was:,}"
        )

    return [f"The first result is relevant for {share(0)}.", f"Nothing relevant is in the top {k} for {share(-1)}."]
