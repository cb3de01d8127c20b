"""Between our metrics and the server's."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from rankcheck.api.metrics import AnyMetric
from rankcheck.scoring.formulas import server_gain
from rankcheck.scoring.metrics import DEFINITIONS, GradeScale, Metric

# Each option of a server metric, and its name in a `GradeScale`.
_OPTIONS = {
    "relevant_rating_threshold": "threshold",
    "maximum_relevance": "maximum",
    "ignore_unlabeled": "ignore_unlabeled",
    "unknown_doc_rating": "unknown_doc_rating",
}


def local_metric(metric: AnyMetric) -> tuple[Metric, GradeScale]:
    """The metric and scale under which our own formula must give the server's score."""
    variant = metric.key, getattr(metric, "normalize", None)
    [name] = [
        name
        for name, definition in DEFINITIONS.items()
        if (form := definition.server_form) and (form.key, getattr(form, "normalize", None)) == variant
    ]
    options = {ours: getattr(metric, theirs) for theirs, ours in _OPTIONS.items() if hasattr(metric, theirs)}
    return Metric(name, metric.k), GradeScale(**options, exponential_gain=server_gain)


class ServerMetric(NamedTuple):
    """What the server is asked to score for a suite. `ratings` has the integer that is sent for each grade."""

    name: str
    scale: GradeScale
    ratings: dict[float, int]

    def at(self, k: int) -> AnyMetric:
        form = DEFINITIONS[self.name].server_form
        assert form
        options = {theirs: getattr(self.scale, ours) for theirs, ours in _OPTIONS.items() if hasattr(form, theirs)}
        return type(form).model_validate(dict(form) | options | {"k": k})


def server_metric(metrics: Sequence[Metric], scale: GradeScale, grades: Collection[float]) -> ServerMetric:
    """The first of the metrics that the server can score with these grades, or else MRR."""
    whole = _are_whole(*grades)
    for metric in (*metrics, Metric("mrr", 1)):
        if metric.traits.server_form is None:
            continue
        if not metric.traits.graded:
            break
        if whole and _are_whole(scale.maximum, scale.unknown_doc_rating or 0):
            # A suite gives a negative grade no gain, and the server would subtract.
            unknown = scale.unknown_doc_rating and max(scale.unknown_doc_rating, 0)
            ratings = {grade: max(int(grade), 0) for grade in grades}
            return ServerMetric(metric.name, scale._replace(unknown_doc_rating=unknown), ratings)
    if whole and _are_whole(scale.threshold) and scale.threshold >= 0:
        return ServerMetric(metric.name, scale, {grade: int(grade) for grade in grades})
    relevance = {grade: int(grade >= scale.threshold) for grade in grades}
    return ServerMetric(metric.name, scale._replace(threshold=1), relevance)


def _are_whole(*numbers: float) -> bool:
    return all(float(number).is_integer() and abs(number) < 2**31 for number in numbers)
