"""How far a ranking moves when nothing has changed, from several searches of the same thing."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import sqrt
from statistics import NormalDist, fmean
from typing import NamedTuple, Self

import numpy as np

from rankcheck.comparison.overlap import overlap_of
from rankcheck.comparison.statistics import Floats
from rankcheck.runs.run import Run

# The chance that noise alone passes the margin in one search. A verdict must then hold in a second search too.
_CHANCE = 0.025


class _Spread(NamedTuple):
    """Of one metric. Each array has a column for each query."""

    scores: list[Floats]  # for each side, with a row for each search
    variances: Floats  # of the change from one side to the other
    mean_variance: float

    @classmethod
    def of(cls, metric: str, sides: Sequence[Sequence[Run]], ids: Sequence[str]) -> Self:
        scores = [np.array([[run.queries[id_].scores[metric] for id_ in ids] for run in runs]) for runs in sides]
        variances = np.sum([side.var(axis=0, ddof=1) for side in scores], axis=0)
        return cls(scores, variances, float(variances.mean()) if ids else 0.0)


@dataclass(frozen=True)
class Noise:
    overlap: float  # of the top k in two searches of one side
    first_hit_changed: float  # likewise, as a share of the queries
    sometimes_empty: frozenset[str]
    columns: Mapping[str, int]  # by the id of each query that both sides score
    weights: Floats
    spreads: Mapping[str, _Spread]
    caution: float = 1.0  # multiplies every margin

    def margin(self, metric: str, ids: Collection[str] | None = None, weighted: bool = False, tests: int = 1) -> float:
        """How far noise alone can move a metric's mean over some queries, by default all.

        `tests` is how many such groups are looked at: among many tags, one is sure to be unlucky.
        """
        columns = [self.columns[id_] for id_ in (self.columns if ids is None else ids) if id_ in self.columns]
        weights = self.weights[columns] if weighted else np.ones(len(columns))
        if not weights.sum():
            return 0.0
        shares, spread = weights / weights.sum(), self.spreads[metric]
        # A few queries may well rank alike twice by chance, so they are taken to be at least as noisy as the rest.
        variance = max(float(shares**2 @ spread.variances[columns]), float(shares @ shares) * spread.mean_variance)
        expected = NormalDist().inv_cdf(1 - _CHANCE / max(tests, 1)) * sqrt(variance)
        # The normal curve says too little where one query flips now and then, or where all move together.
        seen = max(float(np.ptp(side[:, columns] @ shares)) for side in spread.scores)
        return self.caution * max(expected, seen)


def measure_noise(baselines: Sequence[Run], candidates: Sequence[Run]) -> Noise:
    """From complete runs under the same judgments. A baseline that was searched once is as noisy as the candidate."""
    sides = [baselines if len(baselines) > 1 else candidates, candidates]
    first, k = candidates[0], candidates[0].headline.k
    shared = [id_ for id_ in first.queries if id_ in baselines[0].queries]
    scored = [id_ for id_ in shared if first.queries[id_].scores]
    tops = [
        (one.queries[id_].top(k), other.queries[id_].top(k))
        for runs in sides
        for one, other in pairwise(runs)
        for id_ in shared
    ]
    return Noise(
        overlap=fmean([overlap_of(one, other) for one, other in tops]),
        first_hit_changed=fmean([one[:1] != other[:1] for one, other in tops]),
        sometimes_empty=frozenset(
            id_ for runs in sides for id_ in shared if len({not run.queries[id_].hits for run in runs}) > 1
        ),
        columns={id_: column for column, id_ in enumerate(scored)},
        weights=np.array([first.queries[id_].counts_as for id_ in scored]),
        spreads={metric: _Spread.of(metric, sides, scored) for metric in first.scores},
    )
