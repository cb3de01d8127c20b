"""Each metric is one definition: its formula, its traits, and the form that the server knows it by."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple, Self

from rankcheck.api import metrics as wire
from rankcheck.errors import InputError
from rankcheck.scoring import formulas as f
from rankcheck.wording import quoted, suggestion

DEFAULT_METRICS = ("mrr@10", "ndcg@10", "recall@10")
MAX_K = 10_000


class GradeScale(NamedTuple):
    """How grades are read. `ignore_unlabeled` and `unknown_doc_rating` act as they do in `_rank_eval`."""

    threshold: float = 1.0
    maximum: float = 1.0
    ignore_unlabeled: bool = False
    unknown_doc_rating: float | None = None
    # The server gives a negative rating a negative gain. A suite gives it none.
    exponential_gain: f.Gain = f.exponential_gain

    def filled(self, top: f.Grades) -> f.Grades:
        return f.fill_unjudged(top, self.unknown_doc_rating)


# From the grades of the top k hits, all the query's grades, k and the scale.
Formula = Callable[[f.Grades, Collection[float], int, GradeScale], float]


@dataclass(frozen=True)
class Definition:
    meaning: str  # for a reader who does not know the field
    formula: Formula
    server_form: wire.AnyMetric | None = None  # k and the scale's options are filled in
    gates: bool = True  # its scores lie between 0 and 1, so a drop can be held to a limit
    measures_quality: bool = True  # and not the judgments
    graded: bool = False  # a higher grade earns more, whatever the threshold
    exponential: bool = False  # it raises 2 to each grade
    needs_maximum: bool = False  # no grade may exceed the scale's maximum
    ordered: bool = True  # the order within the top k counts
    first_relevant_only: bool = False  # no hit below the first relevant one counts


DEFINITIONS = {
    "mrr": Definition(
        "How soon the first relevant result comes",
        lambda top, known, k, scale: f.reciprocal_rank(top, scale.threshold),
        wire.MeanReciprocalRank.model_construct(),
        first_relevant_only=True,
    ),
    "ndcg": Definition(
        "How close the top {k} is to the ideal order",
        lambda top, known, k, scale: f.ndcg(top, f.linear_gain, known, k),
        graded=True,
    ),
    "recall": Definition(
        "Share of relevant documents in the top {k}",
        lambda top, known, k, scale: f.recall(top, scale.threshold, known),
        wire.Recall.model_construct(),
        ordered=False,
    ),
    "precision": Definition(
        "Share of the top {k} that is relevant",
        lambda top, known, k, scale: f.precision(top, scale.threshold, k),
        ordered=False,
    ),
    "map": Definition(
        "How early all the relevant documents come",
        lambda top, known, k, scale: f.average_precision(top, scale.threshold, known),
    ),
    "success": Definition(
        "Share of queries with a relevant result in the top {k}",
        lambda top, known, k, scale: float(f.first_relevant(top, scale.threshold) is not None),
        ordered=False,
        first_relevant_only=True,
    ),
    "dcg": Definition(
        "Total worth of the top {k}, where earlier counts for more",
        lambda top, known, k, scale: f.dcg(scale.filled(top), scale.exponential_gain),
        wire.DiscountedCumulativeGain.model_construct(),
        gates=False,
        graded=True,
        exponential=True,
    ),
    "err": Definition(
        "How soon a reader is likely to be satisfied",
        lambda top, known, k, scale: f.expected_reciprocal_rank(
            scale.filled(top), scale.exponential_gain, scale.maximum
        ),
        wire.ExpectedReciprocalRank.model_construct(maximum_relevance=1),
        graded=True,
        exponential=True,
        needs_maximum=True,
    ),
    "es_ndcg": Definition(
        "How close the returned results are to the ideal order",
        lambda top, known, k, scale: f.ndcg(scale.filled(top), scale.exponential_gain, known, len(top)),
        wire.DiscountedCumulativeGain.model_construct(normalize=True),
        graded=True,
        exponential=True,
    ),
    "es_precision": Definition(
        "Share of the returned results that is relevant",
        lambda top, known, k, scale: f.precision(
            top, scale.threshold, f.count_judged(top) if scale.ignore_unlabeled else len(top)
        ),
        wire.Precision.model_construct(),
        ordered=False,
    ),
    "judged": Definition(
        "Share of the top {k} that has a judgment",
        lambda top, known, k, scale: f.ratio(f.count_judged(top), len(top)),
        gates=False,
        measures_quality=False,
        ordered=False,
    ),
}


@dataclass(frozen=True, slots=True)
class Metric:
    """A value whose text, such as `mrr@10`, parses back to it."""

    name: str
    k: int

    @classmethod
    def parse(cls, text: str) -> Self:
        name, _, k = text.strip().lower().partition("@")
        if name not in DEFINITIONS:
            raise InputError(
                f"{quoted(text)} is not a metric.{suggestion(name, DEFINITIONS)} "
                f"Choose from {', '.join(DEFINITIONS)}, with a depth, as in mrr@10."
            )
        if not (re.fullmatch(r"[0-9]{1,5}", k) and 1 <= int(k) <= MAX_K):
            raise InputError(f"metric {quoted(text)} needs a depth from 1 to {MAX_K:,}, as in {name}@10.")
        return cls(name, int(k))

    def __str__(self) -> str:
        return f"{self.name}@{self.k}"

    @property
    def traits(self) -> Definition:
        return DEFINITIONS[self.name]

    @property
    def meaning(self) -> str:
        return self.traits.meaning.format(k=self.k)

    def score(self, grades: f.Grades, known: Collection[float], scale: GradeScale) -> float:
        """`grades` are those of the hits, from `judge`; `known` are all the query's grades."""
        return DEFINITIONS[self.name].formula(grades[: self.k], known, self.k, scale)
