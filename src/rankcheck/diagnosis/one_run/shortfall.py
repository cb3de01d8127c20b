"""How far one query falls short of its ideal ranking, and which relevant documents that is owed to."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from math import inf, log2

from rankcheck.comparison.changes import difference
from rankcheck.comparison.movers import ranking
from rankcheck.runs.run import QueryResult
from rankcheck.scoring.formulas import judge
from rankcheck.scoring.metrics import GradeScale, Metric


class Shortfall:
    def __init__(self, id_: str, query: QueryResult, metric: Metric, scale: GradeScale) -> None:
        self.id, self.query, self._metric, self._scale = id_, query, metric, scale
        self.top, self.score = query.top(metric.k), query.scores.get(str(metric))
        worths = {document: worth for document, grade in query.grades.items() if (worth := self._worth(grade))}
        # The ideal order that lies nearest to the one found.
        self.relevant = sorted(worths, key=lambda document: (-worths[document], self.top_rank(document) or inf))
        # Without a relevant judgment, a query scores 0 whatever it finds, and that too is lost.
        self.best = self._score(self.relevant) if self.relevant else float(metric.traits.gates)
        self.lost = 0.0 if self.score is None else max(0.0, difference(self.score, self.best))

    def _worth(self, grade: float | None) -> float:
        if grade is None:
            return 0.0
        return max(grade, 0.0) if self._metric.traits.graded else float(grade >= self._scale.threshold)

    def _score(self, hits: list[str]) -> float:
        return self._metric.score(judge(hits, self.query.grades), self.query.grades.values(), self._scale)

    @cached_property
    def _ranks(self) -> dict[str, int]:
        return {hit: rank for rank, hit in reversed(list(enumerate(ranking(self.query, self._metric.k), 1)))}

    def rank(self, document: str) -> int | None:
        """Among all the hits that the run holds."""
        return self._ranks.get(document)

    def top_rank(self, document: str) -> int | None:
        rank = self.rank(document)
        return rank if rank and rank <= len(self.top) else None

    @cached_property
    def _top_worths(self) -> list[float]:
        return list(map(self._worth, judge(self.top, self.query.grades)))

    def rival(self, document: str) -> str | None:
        """The first hit of the top k that is above it and worth less. An unjudged document is taken as the best."""
        worth = self._worth(self.query.grades[document]) if document in self.query.grades else inf
        above = range((self.top_rank(document) or len(self.top) + 1) - 1)
        return next((self.top[place] for place in above if self._top_worths[place] < worth), None)

    def shares(self, nearest: str | None) -> dict[str, float]:
        """Of what is lost. Where only the first relevant hit counts, it all goes to that, or else to `nearest`."""
        if not self.relevant:
            return {}
        if self._metric.traits.first_relevant_only:
            first = self.relevant[0]
            return {first if self.top_rank(first) else nearest or first: 1.0}
        owed: dict[str, float] = {}
        absent: dict[float, list[str]] = defaultdict(list)
        owed_by_absent: dict[float, float] = defaultdict(float)
        for place, document in enumerate(self.relevant, 1):
            worth, rank = self._worth(self.query.grades[document]), self.top_rank(document)
            deficit = worth * (self._discount(place) - self._discount(rank))
            if rank is None:
                absent[worth].append(document)
                owed_by_absent[worth] += deficit
            elif deficit > 0:
                owed[document] = deficit
        # Any absent document could fill a place that one of its grade should have, so they share those alike.
        for worth, documents in absent.items():
            if owed_by_absent[worth]:
                owed |= dict.fromkeys(documents, owed_by_absent[worth] / len(documents))
        total = sum(owed.values())
        return {document: deficit / total for document, deficit in owed.items()}

    def _discount(self, rank: int | None) -> float:
        if rank is None or rank > self._metric.k:
            return 0.0
        return 1 / log2(rank + 1) if self._metric.traits.ordered else 1.0

    def gain_if_placed(self, documents: Collection[str]) -> float:
        """What the score would gain if each of these came before every hit that is worth less."""
        worths = {document: self._worth(self.query.grades[document]) for document in documents}
        waiting, hits = sorted(worths, key=worths.__getitem__), []
        for hit, worth in zip(self.top, self._top_worths, strict=True):
            if hit not in worths:
                while waiting and worths[waiting[-1]] > worth:
                    hits.append(waiting.pop())
                hits.append(hit)
        return min(self.lost, max(0.0, self._score([*hits, *reversed(waiting)]) - (self.score or 0.0)))
