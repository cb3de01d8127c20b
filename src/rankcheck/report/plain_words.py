"""Metrics and outcomes for a reader who does not know the field."""

from rankcheck.comparison.model import Doubt
from rankcheck.report import numbers
from rankcheck.report.view import Status, View
from rankcheck.scoring.metrics import Metric
from rankcheck.wording import count

_HEADLINES: dict[Status, str] = {
    "incomplete": "Search could not be fully measured",
    "regressed": "Search got worse",
    "failed": "Search is below its standard",
    "undecided": "It is too early to tell",
    "inconclusive": "No clear change",
    "unchanged": "Search is holding steady",
    "improved": "Search got better",
    "passed": "Search meets its standard",
    "measured": "How well search is doing",
}
# Without judgments, nothing is known to be better or worse.
_HEADLINES_WITHOUT_SCORES: dict[Status, str] = _HEADLINES | {
    "regressed": "A rule is broken",
    "unchanged": "The results are much the same",
    "measured": "What search returns",
}
_DOUBTS: dict[Doubt, str] = {
    "unjudged_hits": "New results need judging",
    "stale_judgments": "The judgments are out of date",
    "flood": "New documents have flooded the results",
    "copies": "Copies of documents are in the results",
    "overlap": "The results have changed, and need a look",
}


def meaning(name: str) -> str:
    return Metric.parse(name).meaning


def headline(view: View) -> str:
    """Words for the status, and for the reason that the gate gave with it."""
    run, comparison = view.run, view.comparison
    if not view.complete:
        if run.failures and run.queries:
            return _HEADLINES["incomplete"]
        return "Search could not be compared" if run.complete else "Search could not be measured"
    if comparison is None:
        return (_HEADLINES if view.has_scores else _HEADLINES_WITHOUT_SCORES)[view.status]
    if comparison.undecided_by:
        return _DOUBTS[comparison.undecided_by]
    # A floor or an expectation says nothing of a change: the baseline may have broken it too.
    if comparison.broken_rules and comparison.broken_rules == run.broken_rules:
        return _HEADLINES["failed"]
    if view.has_scores:
        return _HEADLINES[view.status] if view.label == view.status else view.short_label
    if view.status == "regressed" and comparison.overlap.newly_empty:
        return "Some searches now find nothing"
    return _HEADLINES_WITHOUT_SCORES[view.status]


def outcomes(view: View) -> list[str]:
    """What the figures mean for someone who searches."""
    return _of_ranks(view) if view.has_scores else _of_hits(view)


def _of_ranks(view: View) -> list[str]:
    sides = view.spreads.values()
    total, k = sum(bucket.queries for bucket in next(iter(sides))), view.run.headline.k
    first = _share([buckets[0].queries for buckets in sides], total)
    found = _share([total - buckets[-1].queries for buckets in sides], total)
    # Where new results are unjudged, "not relevant" would claim more than is known.
    has_newcomers = view.comparison and (view.comparison.undecided_by or view.comparison.turnover_alone)
    relevant = "known to be relevant" if has_newcomers else "relevant"
    return [f"The first result is {relevant} for {first}.", f"A result in the top {k} is {relevant} for {found}."]


def _of_hits(view: View) -> list[str]:
    run, comparison = view.run, view.comparison
    if comparison is None:
        empty = sum(not query.hits for query in run.queries.values())
        return [f"Nothing is found for {_share([empty], len(run.queries))}."] if run.queries else []
    overlap = comparison.overlap
    if overlap.mean is None:
        return []
    counted = "searches" if view.weighted else "queries"
    return [
        f"On average, {numbers.percent(overlap.mean)} of the top {run.headline.k} results are the same as before.",
        f"The first result is a different one for {numbers.percent(overlap.first_hit_changed)} of {counted}.",
    ]


def _share(sides: list[int], total: int) -> str:
    """`sides` has the baseline's number of queries, if there is a baseline, and then the run's."""
    was, queries = sides[0], sides[-1]
    phrase = f"{queries:,} of {count(total, 'query')} ({numbers.percent(queries / total)})"
    if len(sides) == 1:
        return phrase
    if was == queries:
        return f"{phrase}, as before"
    return f"{phrase}, {'up' if queries > was else 'down'} from {was:,}"
