"""How much the top k changed. That needs no judgments, and never says which side is better."""

from collections.abc import Mapping, Sequence
from heapq import nlargest

from rankcheck.comparison.model import ChangedQuery, Overlap
from rankcheck.comparison.pairing import Pair
from rankcheck.scoring.formulas import mean

_MOST_CHANGED = 100


def overlap_of(before: Sequence[str], after: Sequence[str]) -> float:
    """The hits in common, over the length of the longer list."""
    return 1.0 if before == after else len(set(before).intersection(after)) / max(len(before), len(after))


class TopChanges:
    """Each query's overlap, and whether its first hit changed."""

    def __init__(self, pairs: Mapping[str, Pair], k: int) -> None:
        tops = [(old.top(k), new.top(k)) for old, new in pairs.values()]
        self._pairs = pairs
        self.overlaps = [overlap_of(before, after) for before, after in tops]
        self.first_changed = [float(before[:1] != after[:1]) for before, after in tops]
        weighted = any(new.weight is not None for _, new in pairs.values())
        self.weights = [new.counts_as for _, new in pairs.values()] if weighted else None

    def summary(self) -> Overlap:
        return Overlap(
            mean=mean(self.overlaps, self.weights),
            first_hit_changed=mean(self.first_changed, self.weights),
            unweighted_mean=mean(self.overlaps) if self.weights else None,
            unweighted_first_hit_changed=mean(self.first_changed) if self.weights else None,
            newly_empty=[id_ for id_, (old, new) in self._pairs.items() if old.hits and not new.hits],
            most_changed=self._most_changed(),
        )

    def _most_changed(self) -> list[ChangedQuery]:
        rows = zip(self._pairs.items(), self.overlaps, self.first_changed, strict=True)
        changed = [(id_, new, overlap) for (id_, (_, new)), overlap, first in rows if overlap < 1 or first]
        most = nlargest(_MOST_CHANGED, changed, key=lambda row: row[1].counts_as * (1 - row[2]))
        most.sort(key=lambda row: -row[1].counts_as)
        return [ChangedQuery(id=id_, text=new.text, overlap=overlap, weight=new.weight) for id_, new, overlap in most]
