"""A reading of a comparison: each paired query's scores on both sides, perhaps with something set aside."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from rankcheck.comparison.changes import adjusted, metric_change
from rankcheck.comparison.model import MetricChange
from rankcheck.comparison.pairing import Pairing
from rankcheck.comparison.statistics import Floats
from rankcheck.scoring.metrics import Metric

Rows = Sequence[int] | None  # positions among the scored queries; None for all


@dataclass(frozen=True)
class Reading:
    ids: list[str]
    before: Mapping[str, Floats]  # by metric
    after: Mapping[str, Floats]
    weights: Floats | None
    tags: Mapping[str, list[int]]  # each tag's rows
    set_aside: str = ""  # in a phrase

    @classmethod
    def as_scored(cls, pairing: Pairing) -> Self:
        pairs, run = list(pairing.scored.values()), pairing.candidate
        tags = defaultdict(list)
        for row, (_, new) in enumerate(pairs):
            for tag in set(new.tags):
                tags[tag].append(row)
        return cls(
            list(pairing.scored),
            {name: np.array([old.scores[name] for old, _ in pairs], float) for name in run.scores},
            {name: np.array([new.scores[name] for _, new in pairs], float) for name in run.scores},
            None if run.unweighted_scores is None else np.array([new.counts_as for _, new in pairs], float),
            dict(sorted(tags.items())),
        )

    def with_moves(self, moves: Mapping[str, Mapping[str, float]], set_aside: str) -> Self:
        """Another reading, in which some queries moved otherwise. `moves` is by query id, then metric."""
        rows = [row for row, id_ in enumerate(self.ids) if id_ in moves]
        after = {name: scores.copy() for name, scores in self.after.items()}
        for name, scores in after.items():
            scores[rows] = self.before[name][rows] + [moves[self.ids[row]][name] for row in rows]
        if all(np.allclose(scores, self.after[name], rtol=0) for name, scores in after.items()):
            return self
        return replace(self, after=after, set_aside=set_aside)

    @property
    def gated(self) -> list[str]:
        return [name for name in self.before if Metric.parse(name).traits.gates]

    @cached_property
    def metrics(self) -> dict[str, MetricChange]:
        """Weighted, where queries have weights."""
        return self.unweighted if self.weights is None else self.changes(weighted=True)

    @cached_property
    def unweighted(self) -> dict[str, MetricChange]:
        return self.changes(weighted=False)

    def changes(self, rows: Rows = None, *, weighted: bool) -> dict[str, MetricChange]:
        tested = {name: metric_change(*self._columns(name, rows, weighted)) for name in self.before}
        return adjusted(tested, self.gated)

    def means(self, name: str, rows: Rows = None, *, weighted: bool) -> tuple[float, float]:
        """Before and after, with no test. Both are 0 where nothing counts."""
        before, after, weights = self._columns(name, rows, weighted)
        if not len(before) or (weights is not None and not weights.any()):
            return 0.0, 0.0
        return float(np.average(before, weights=weights)), float(np.average(after, weights=weights))

    def without_heaviest(self, rows: Rows) -> list[int]:
        assert self.weights is not None
        return sorted(range(len(self.ids)) if rows is None else rows, key=self.weights.__getitem__)[:-1]

    def _columns(self, name: str, rows: Rows, weighted: bool) -> tuple[Floats, Floats, Floats | None]:
        picked = slice(None) if rows is None else np.array(rows, int)
        weights = self.weights[picked] if weighted and self.weights is not None else None
        return self.before[name][picked], self.after[name][picked], weights
