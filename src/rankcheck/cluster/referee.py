"""The metric that the server scores for a suite, and the check of its answer against the local reference."""

from collections.abc import Mapping
from typing import Any

from rankcheck.api import metrics as wire
from rankcheck.api.causes import Cause
from rankcheck.cluster.binding import Binding
from rankcheck.scoring.crosscheck import agree, reference_score
from rankcheck.suite.model import Case, Suite


def server_metric(suite: Suite) -> wire.AnyMetric:
    """The first of the suite's metrics that the server has, or else MRR."""
    unknown = suite.unknown_doc_rating
    for metric in suite.all_metrics:
        if metric.name == "mrr":
            break
        if metric.name == "recall":
            return wire.Recall()
        if metric.name == "es_precision":
            return wire.Precision()
        if metric.name in ("dcg", "es_ndcg", "err") and _has_whole_grades(suite):
            unrated = None if unknown is None else int(unknown)
            if metric.name == "err":
                return wire.ExpectedReciprocalRank(
                    maximum_relevance=int(suite.scale.maximum), unknown_doc_rating=unrated
                )
            return wire.DiscountedCumulativeGain(normalize=metric.name == "es_ndcg", unknown_doc_rating=unrated)
    return wire.MeanReciprocalRank()


def _has_whole_grades(suite: Suite) -> bool:
    grades = {suite.scale.maximum, *(grade for case in suite.cases for grade in case.ratings.values())}
    return all(grade.is_integer() for grade in grades)


def server_ratings(metric: wire.AnyMetric, case: Case, threshold: float) -> dict[str, int]:
    """Integers that mean to the server what the real grades mean to us."""
    if isinstance(metric, wire.BinaryMetric):
        return {id_: 1 for id_, grade in case.ratings.items() if grade >= threshold}
    return {id_: max(int(grade), 0) for id_, grade in case.ratings.items()}


def mismatch(
    metric: wire.AnyMetric, ratings: Mapping[str, int], binding: Binding, hits: list[dict[str, Any]], score: Any
) -> Cause | None:
    """We match hits by id and the server by place, so agreement also proves the binding."""
    if binding.id_field or binding.repeated:
        # Several documents may then bear one id, and the server knows only the one that was bound.
        by_place = {binding.place(id_): rating for id_, rating in ratings.items()}
        top = [by_place.get((hit["_index"], hit["_id"])) for hit in hits]
        known = list(by_place.values())
    else:
        top, known = [ratings.get(hit["_id"]) for hit in hits], list(ratings.values())
    server = float(score)
    reference = reference_score(metric, top, known, server)
    if agree(server, reference):
        return None
    return Cause("cross_check", f"the server scored {metric.key} {server}, and the local reference {reference}")
