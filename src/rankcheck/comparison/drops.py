"""The rules about scores that fall, for one reading of a comparison."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rankcheck.comparison.model import MetricChange
from rankcheck.comparison.noise import Noise
from rankcheck.comparison.reading import Reading, Rows
from rankcheck.runs.rules import ROUNDING, metric_of_tag
from rankcheck.runs.run import BrokenRule
from rankcheck.suite.rules import Gate
from rankcheck.wording import count

_SMALLEST_TAG = 5
# Half of next to nothing is no loss.
_SMALLEST_TAG_LOSS = 0.02

IsTooFar = Callable[[float, float], bool]  # from the means before and after


@dataclass(frozen=True)
class DropRules:
    """The plain mean is held to each limit. A weighted one is too, unless its fall is one query's doing."""

    reading: Reading
    gate: Gate
    noise: Noise | None

    def broken(self) -> list[BrokenRule]:
        of_suite = list(filter(None, map(self._of_suite, self.reading.gated)))
        # Where the whole suite fell, its tags would only say so again.
        return [*of_suite, *self._of_tags(None if of_suite else self.gate.max_tag_loss)]

    def risen(self) -> list[str]:
        """The metrics that are significantly better."""
        changes = {name: self.reading.metrics[name] for name in self.reading.gated}
        return [
            name
            for name, change in changes.items()
            if (change.change or 0) > self._margin(name, None, self._weighings[-1]) and self._is_significant(change)
        ]

    def fallen(self) -> list[str]:
        """The metrics that are lower at all."""
        return [
            name
            for name in self.reading.gated
            if any(self._falls(name, None, weighted, _by_more_than(0)) for weighted in self._weighings)
        ]

    @property
    def _weighings(self) -> tuple[bool, ...]:
        return (False,) if self.reading.weights is None else (False, True)

    def _of_suite(self, name: str) -> BrokenRule | None:
        if fall := self._too_far(name, None, _by_more_than(self.gate.max_drop)):
            return BrokenRule(rule=f"max_drop {name}", message=f"{fall}, more than the {self.gate.max_drop:g} allowed.")
        for weighted in self._weighings:
            if self._falls(name, None, weighted, _by_more_than(self.gate.min_drop)):
                change = (self.reading.metrics if weighted else self.reading.unweighted)[name]
                if self._is_significant(change):
                    why = f"which is significant (adjusted p = {change.adjusted_p_value:.2g})"
                    return BrokenRule(rule=f"min_drop {name}", message=f"{self._told(name, None, weighted)}, {why}.")
        return None

    def _of_tags(self, share: float | None) -> Iterator[BrokenRule]:
        gated = self.reading.gated
        for tag, rows in self.reading.tags.items():
            limit = self.gate.tags[tag].max_drop if tag in self.gate.tags else None
            if limit is not None:
                for name in gated:
                    if fall := self._too_far(name, tag, _by_more_than(limit)):
                        message = f"{fall}, more than the {limit:g} allowed."
                        yield BrokenRule(rule=f"max_drop {metric_of_tag(name, tag)}", message=message)
                continue
            is_watched = gated and len(rows) >= _SMALLEST_TAG
            if is_watched and share and (fall := self._too_far(gated[0], tag, _by_share(share))):
                message = f"{fall}: its {count(len(rows), 'query')} lost {share:.0%} of their score or more."
                yield BrokenRule(rule=f"max_tag_loss {metric_of_tag(gated[0], tag)}", message=message)

    def _too_far(self, name: str, tag: str | None, is_too_far: IsTooFar) -> str | None:
        """The fall in words, if it breaks the limit."""
        reading, rows = self.reading, self._rows(tag)
        if self._falls(name, rows, False, is_too_far):
            return self._told(name, tag, False)
        if reading.weights is None or not self._falls(name, rows, True, is_too_far):
            return None
        survives = is_too_far(*reading.means(name, reading.without_heaviest(rows), weighted=True))
        if survives or self._is_significant(reading.changes(rows, weighted=True)[name]):
            return self._told(name, tag, True)
        return None

    def _falls(self, name: str, rows: Rows, weighted: bool, is_too_far: IsTooFar) -> bool:
        before, after = self.reading.means(name, rows, weighted=weighted)
        return is_too_far(before, after) and before - after > self._margin(name, rows, weighted)

    def _margin(self, name: str, rows: Rows, weighted: bool) -> float:
        if self.noise is None or not self.reading.ids:
            return 0.0
        if rows is None:
            return self.noise.margin(name, self.reading.ids, weighted)
        return self.noise.margin(name, [self.reading.ids[row] for row in rows], weighted, len(self.reading.tags))

    def _is_significant(self, change: MetricChange) -> bool:
        return change.adjusted_p_value is not None and change.adjusted_p_value <= self.gate.significance

    def _rows(self, tag: str | None) -> Rows:
        return None if tag is None else self.reading.tags[tag]

    def _told(self, name: str, tag: str | None, weighted: bool) -> str:
        before, after = self.reading.means(name, self._rows(tag), weighted=weighted)
        subject = metric_of_tag(name, tag)
        if self.reading.weights is not None:
            subject = f"{'weighted' if weighted else 'unweighted'} {subject}"
        opening = f"With {self.reading.set_aside} set aside, " if self.reading.set_aside else ""
        return f"{opening}{subject} fell by {before - after:.4f}, from {before:.4f} to {after:.4f}"


def _by_more_than(limit: float) -> IsTooFar:
    return lambda before, after: before - after > limit + ROUNDING


def _by_share(share: float) -> IsTooFar:
    return lambda before, after: before - after > _SMALLEST_TAG_LOSS and after <= before * (1 - share) + ROUNDING
