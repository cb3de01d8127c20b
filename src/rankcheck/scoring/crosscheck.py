"""Recompute the server's scores from the hits of the same response."""

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

from rankcheck.api import metrics as wire
from rankcheck.api.request import RankEvalRequest
from rankcheck.api.response import QueryDetails, RankEvalResponse
from rankcheck.scoring import formulas as f
from rankcheck.wording import quoted

TOLERANCE = 1e-9


class Disagreement(NamedTuple):
    """`query_id` is None for the overall mean."""

    query_id: str | None
    subject: str
    server: object
    reference: object

    def __str__(self) -> str:
        place = "all queries" if self.query_id is None else f"query {quoted(self.query_id)}"
        return f"{place}, {self.subject}: the server gives {self.server}, the local reference {self.reference}"


def cross_check(request: RankEvalRequest, response: RankEvalResponse) -> list[Disagreement]:
    """Every way in which `response` differs from the local reference. Empty when they agree."""
    asked = {item.id for item in request.requests}
    answered = response.details.keys() | response.failures.keys()
    found = [Disagreement(id_, "answer", "none", "one") for id_ in sorted(asked - answered)]
    found += [Disagreement(id_, "answer", "one", "none") for id_ in sorted(answered - asked)]
    scores = []
    for item in request.requests:
        if (details := response.details.get(item.id)) is None:
            continue
        ratings = {(rating.index, rating.id): rating.rating for rating in item.ratings}
        top = [ratings.get((rated.hit.index, rated.hit.id)) for rated in details.hits][: request.metric.k]
        score = reference_score(request.metric, top, ratings.values(), details.metric_score)
        scores.append(score)
        if not agree(details.metric_score, score):
            found.append(Disagreement(item.id, "score", details.metric_score, score))
        else:
            found += _check_details(item.id, request.metric, details, top)
    mean = sum(scores) / len(scores) if scores else math.nan
    if not agree(response.metric_score, mean):
        found.append(Disagreement(None, "mean", response.metric_score, mean))
    return found


def agree(server: float | None, reference: float) -> bool:
    if server is None:
        return math.isnan(reference)
    return math.isclose(server, reference, rel_tol=TOLERANCE, abs_tol=TOLERANCE)


def reference_score(metric: wire.AnyMetric, top: f.Grades, known: Collection[float], server: float | None) -> float:
    """The score that the server should give. `server`, its own, only picks between two legitimate forms of nDCG."""
    if isinstance(metric, wire.MeanReciprocalRank):
        return f.reciprocal_rank(top, metric.relevant_rating_threshold)
    if isinstance(metric, wire.Recall):
        return f.recall(top, metric.relevant_rating_threshold, known)
    if isinstance(metric, wire.Precision):
        out_of = f.count_judged(top) if metric.ignore_unlabeled else len(top)
        return f.precision(top, metric.relevant_rating_threshold, out_of)
    top = f.fill_unjudged(top, metric.unknown_doc_rating)
    if isinstance(metric, wire.ExpectedReciprocalRank):
        return f.expected_reciprocal_rank(top, f.server_gain, metric.maximum_relevance)
    if not metric.normalize:
        return f.dcg(top, f.server_gain)
    # Released servers cut the ideal list at the number of hits; a proposed change cuts it at k.
    at_k = f.ndcg(top, f.server_gain, known, metric.k)
    return at_k if len(top) == metric.k or agree(server, at_k) else f.ndcg(top, f.server_gain, known, len(top))


def _check_details(
    query_id: str, metric: wire.AnyMetric, details: QueryDetails, top: f.Grades
) -> Iterator[Disagreement]:
    if (ratings := [rated.rating for rated in details.hits]) != top:
        yield Disagreement(query_id, "ratings of the hits", ratings, top)
    if isinstance(metric, wire.MeanReciprocalRank) and (stated := details.metric_details.mean_reciprocal_rank):
        rank = f.first_relevant(top, metric.relevant_rating_threshold) or -1
        if stated.first_relevant != rank:
            yield Disagreement(query_id, "first relevant rank", stated.first_relevant, rank)
