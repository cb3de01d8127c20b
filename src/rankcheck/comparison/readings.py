"""The ways to read one pair of runs, each worked out when it is first needed."""

from dataclasses import replace
from functools import cached_property

from rankcheck.comparison.newcomers import HitsByQuery, moves_without_newcomers
from rankcheck.comparison.pairing import Pairing
from rankcheck.comparison.reading import Reading
from rankcheck.comparison.ties import Ties
from rankcheck.comparison.turnover import Turnover
from rankcheck.runs.reference import Deploys
from rankcheck.scoring.formulas import count_judged, judge

_WELL_JUDGED = 0.5


class Readings:
    def __init__(self, pairing: Pairing, deploys: Deploys | None = None) -> None:
        """`deploys` are those of a history, since the baseline."""
        self._deploys = deploys
        self.pairing, ties = pairing, Ties(pairing)
        self.settled = ties.settled()
        self.as_scored = Reading.as_scored(pairing)
        # Every later reading builds on this one.
        self.without_ties = ties.set_aside(self.as_scored, self.settled)
        self._pairs = {id_: self.settled[id_] for id_ in pairing.scored}
        self.k = max(metric.k for metric in pairing.candidate.metrics)
        self.turnover = Turnover(pairing, self._pairs, self.k)

    @cached_property
    def without_newcomers(self) -> Reading:
        deleted = dict.fromkeys(self._pairs, self.turnover.gone)
        moves = moves_without_newcomers(self._pairs, self.pairing.candidate, deleted, {})
        return self.without_ties.with_moves(moves, "new unjudged hits")

    @cached_property
    def without_turnover(self) -> Reading:
        """Where more than the documents changed, no more is set aside than turnover of that size could cost."""
        turnover, start = self.turnover, self.without_ties
        whole = self._without_arrivals(kept={})
        if turnover.is_alone or whole is start:
            return whole
        if self._deploys:
            # What quiet nights left of that allowance must not pay for the hits that deploys brought.
            whole = _part_way(self._without_arrivals(kept=self._deploys.newcomers), whole, self._deploys.turnover)
        return _part_way(start, whole, turnover.share)

    def _without_arrivals(self, kept: HitsByQuery) -> Reading:
        moves = moves_without_newcomers(self._pairs, self.pairing.candidate, self.turnover.deleted, kept)
        return self.without_ties.with_moves(moves, "turnover")

    @property
    def is_well_judged(self) -> bool:
        """Whether people judged what the baseline returned. One right answer a query is taken as complete."""
        tops = [judge(old.top(self.k), old.grades) for old, _ in self._pairs.values()]
        judged = sum(map(count_judged, tops))
        return judged > len(tops) and judged >= _WELL_JUDGED * sum(map(len, tops))


def _part_way(start: Reading, end: Reading, share: float) -> Reading:
    """From one reading towards another that excuses more, but by no more than this share of each baseline score."""
    after = {}
    for name, scores in start.after.items():
        excused, most = end.after[name] - scores, share * start.before[name].sum()
        after[name] = scores + excused * min(most / excused.sum(), 1) if excused.sum() > 0 else scores
    return replace(end, after=after)
