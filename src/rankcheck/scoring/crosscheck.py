"""Score the hits of a `_rank_eval` response with the formulas that score every run, and compare."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from rankcheck.api.request import RankEvalRequest
from rankcheck.api.response import QueryDetails, RankEvalResponse
from rankcheck.scoring import formulas as f
from rankcheck.scoring.metrics import GradeScale
from rankcheck.scoring.server_metric import local_metric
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
    metric, scale = local_metric(request.metric)
    asked = {item.id for item in request.requests}
    answered = response.details.keys() | response.failures.keys()
    found = [Disagreement(id_, "answer", "none", "one") for id_ in sorted(asked - answered)]
    found += [Disagreement(id_, "answer", "one", "none") for id_ in sorted(answered - asked)]
    scores = []
    for item in request.requests:
        if (details := response.details.get(item.id)) is None:
            continue
        ratings = {(rating.index, rating.id): rating.rating for rating in item.ratings}
        top = f.judge([(rated.hit.index, rated.hit.id) for rated in details.hits], ratings)[: metric.k]
        score = metric.score(top, ratings.values(), scale)
        if len(top) < metric.k and getattr(request.metric, "normalize", False):
            # Released servers cut nDCG's ideal list at the number of hits. A proposed change cuts it at k.
            at_hits, at_k = (
                f.ndcg(scale.filled(top), f.server_gain, ratings.values(), n) for n in (len(top), metric.k)
            )
            if agree(score, at_hits) and agree(details.metric_score, at_k):
                score = at_k
        scores.append(score)
        if agree(details.metric_score, score):
            found += _check_details(item.id, details, top, scale)
        else:
            found.append(Disagreement(item.id, "score", details.metric_score, score))
    mean = f.mean(scores)
    if not agree(response.metric_score, math.nan if mean is None else mean):
        found.append(Disagreement(None, "mean", response.metric_score, mean))
    return found


def agree(server: float | None, reference: float) -> bool:
    if server is None:
        return math.isnan(reference)
    return math.isclose(server, reference, rel_tol=TOLERANCE, abs_tol=TOLERANCE)


def _check_details(query_id: str, details: QueryDetails, top: f.Grades, scale: GradeScale) -> Iterator[Disagreement]:
    if (ratings := [rated.rating for rated in details.hits]) != top:
        yield Disagreement(query_id, "ratings of the hits", ratings, top)
    if stated := details.metric_details.mean_reciprocal_rank:
        rank = f.first_relevant(top, scale.threshold) or -1
        if stated.first_relevant != rank:
            yield Disagreement(query_id, "first relevant rank", stated.first_relevant, rank)
