"""The metrics of a suite, by name: each is a formula with one convention's parameters."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple, Self

from rankcheck.errors import InputError
from rankcheck.scoring import formulas as f
from rankcheck.wording import quoted, suggestion

DEFAULT_METRICS = ("mrr@10", "ndcg@10", "recall@10")
MAX_K = 10_000


class Scale(NamedTuple):
    """How grades are read. The last two come only from a plain `_rank_eval` body, and act as they do there."""

    threshold: float = 1.0
    maximum: float = 1.0
    ignore_unlabeled: bool = False
    unknown_doc_rating: float | None = None


@dataclass(frozen=True, slots=True)
class Metric:
    """A value whose text, such as `mrr@10`, parses back to it."""

    name: str
    k: int

    @classmethod
    def parse(cls, text: str) -> Self:
        name, _, k = text.strip().lower().partition("@")
        if name not in FORMULAS:
            raise InputError(
                f"{quoted(text)} is not a metric.{suggestion(name, FORMULAS)} "
                f"Choose from {', '.join(FORMULAS)}, with a depth, as in mrr@10."
            )
        if not (re.fullmatch(r"[0-9]{1,5}", k) and 1 <= int(k) <= MAX_K):
            raise InputError(f"metric {quoted(text)} needs a depth from 1 to {MAX_K:,}, as in {name}@10.")
        return cls(name, int(k))

    def __str__(self) -> str:
        return f"{self.name}@{self.k}"

    def score(self, grades: f.Grades, known: Collection[float], scale: Scale) -> float:
        """`grades` are those of the hits, from `judge`; `known` are all the query's grades."""
        return FORMULAS[self.name](grades[: self.k], known, self.k, scale)


def _filled(top: f.Grades, scale: Scale) -> f.Grades:
    return f.fill_unjudged(top, scale.unknown_doc_rating)


FORMULAS: dict[str, Callable[[f.Grades, Collection[float], int, Scale], float]] = {
    "mrr": lambda top, known, k, scale: f.reciprocal_rank(top, scale.threshold),
    "ndcg": lambda top, known, k, scale: f.ndcg(top, f.linear_gain, known, k),
    "recall": lambda top, known, k, scale: f.recall(top, scale.threshold, known),
    "precision": lambda top, known, k, scale: f.precision(top, scale.threshold, k),
    "map": lambda top, known, k, scale: f.average_precision(top, scale.threshold, known),
    "success": lambda top, known, k, scale: float(f.first_relevant(top, scale.threshold) is not None),
    "dcg": lambda top, known, k, scale: f.dcg(_filled(top, scale), f.exponential_gain),
    "err": lambda top, known, k, scale: f.expected_reciprocal_rank(
        _filled(top, scale), f.exponential_gain, scale.maximum
    ),
    "es_ndcg": lambda top, known, k, scale: f.ndcg(_filled(top, scale), f.exponential_gain, known, len(top)),
    "es_precision": lambda top, known, k, scale: f.precision(
        top, scale.threshold, f.count_judged(top) if scale.ignore_unlabeled else len(top)
    ),
    "judged": lambda top, known, k, scale: f.ratio(f.count_judged(top), len(top)),
}

EXPONENTIAL_METRICS = ("dcg", "err", "es_ndcg")
