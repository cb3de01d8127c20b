"""One formula per metric. Each reads the grades of the top hits in rank order, with None for an unjudged hit."""

import math
import operator
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

Grades = Sequence[float | None]
Gain = Callable[[float], float]

# The grade of a document's second appearance: it fills a rank and is judged, but earns nothing.
REPEAT = -math.inf

Id = TypeVar("Id", bound=Hashable)


def judge(hits: Sequence[Id], judgments: Mapping[Id, float]) -> list[float | None]:
    grades = list(map(judgments.get, hits))
    if len(set(hits)) < len(hits):
        seen = set()
        for position, hit in enumerate(hits):
            if hit in seen and grades[position] is not None:
                grades[position] = REPEAT
            seen.add(hit)
    return grades


def linear_gain(grade: float) -> float:
    return grade if grade > 0 else 0.0


def exponential_gain(grade: float) -> float:
    return server_gain(grade) if grade > 0 else 0.0


def server_gain(grade: float) -> float:
    """2^grade - 1, as the server has it: negative below 0, and infinite past the largest float."""
    return math.pow(2, grade) - 1 if grade < 1024 else math.inf


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def count_relevant(grades: Iterable[float | None], threshold: float) -> int:
    return len([grade for grade in grades if grade is not None and grade >= threshold])


def count_judged(top: Grades) -> int:
    return len(top) - top.count(None)


def first_relevant(top: Grades, threshold: float) -> int | None:
    for rank, grade in enumerate(top, 1):
        if grade is not None and grade >= threshold:
            return rank
    return None


def reciprocal_rank(top: Grades, threshold: float) -> float:
    """1 / the rank of the first relevant hit, or 0."""
    return ratio(1, first_relevant(top, threshold) or 0)


def precision(top: Grades, threshold: float, out_of: int) -> float:
    """Relevant hits / `out_of`: k for trec_eval, the number of hits for the server."""
    return ratio(count_relevant(top, threshold), out_of)


def recall(top: Grades, threshold: float, known: Iterable[float]) -> float:
    """Relevant hits / relevant judgments."""
    return ratio(count_relevant(top, threshold), count_relevant(known, threshold))


def average_precision(top: Grades, threshold: float, known: Iterable[float]) -> float:
    """The sum of the precision at each relevant hit / relevant judgments."""
    ranks = [rank for rank, grade in enumerate(top, 1) if grade is not None and grade >= threshold]
    return ratio(sum(found / rank for found, rank in enumerate(ranks, 1)), count_relevant(known, threshold))


def dcg(top: Grades, gain: Gain) -> float:
    """The sum of gain / log2(rank + 1)."""
    return sum([gain(grade) / math.log2(rank + 1) for rank, grade in enumerate(top, 1) if grade], 0.0)


def ndcg(top: Grades, gain: Gain, known: Iterable[float], ideal_length: int) -> float:
    """DCG / the DCG of the best `ideal_length` judgments: k for trec_eval, the number of hits for the server."""
    return ratio(dcg(top, gain), dcg(sorted(known, reverse=True)[:ideal_length], gain))


def expected_reciprocal_rank(top: Grades, gain: Gain, maximum: float) -> float:
    """The sum of (the chance that a reader stops at this rank) / rank. A hit stops them with gain / 2^maximum."""
    score, still_reading = 0.0, 1.0
    for rank, grade in enumerate(top, 1):
        stops = ratio(gain(grade or 0), server_gain(maximum) + 1)
        score += still_reading * stops / rank
        still_reading *= 1 - stops
    return score


def fill_unjudged(top: Grades, grade: float | None) -> Grades:
    return top if grade is None else [grade if found is None else found for found in top]


def mean(scores: Sequence[float], weights: Sequence[float] | None = None) -> float | None:
    """None where nothing counts."""
    if weights is None:
        return math.fsum(scores) / len(scores) if scores else None
    total = math.fsum(weights)
    return math.fsum(map(operator.mul, scores, weights)) / total if total else None


def effective_count(weights: Sequence[float]) -> float:
    """How many queries of equal weight would give a mean as steady as these do (Kish's formula)."""
    return ratio(math.fsum(weights) ** 2, math.fsum(weight * weight for weight in weights))
