"""The limits on how much may change, for which no judgments are needed."""

from collections.abc import Callable, Iterator

from rankcheck.comparison.noise import Noise
from rankcheck.comparison.overlap import TopChanges
from rankcheck.runs.rules import ROUNDING
from rankcheck.runs.run import BrokenRule, Run
from rankcheck.scoring.formulas import mean

_MIN_OVERLAP, _MAX_FIRST_HIT_CHANGED = 0.9, 0.2


def overlap_limits(run: Run) -> tuple[float | None, float | None]:
    """`min_overlap` and `max_first_hit_changed`, whose defaults hold only where there are no judgments."""
    least, most = run.gate.min_overlap, run.gate.max_first_hit_changed
    if run.evaluated:
        return least, most
    return _MIN_OVERLAP if least is None else least, _MAX_FIRST_HIT_CHANGED if most is None else most


def broken_overlap(tops: TopChanges, run: Run, noise: Noise | None, aside: str) -> Iterator[BrokenRule]:
    """A noisy ranking is allowed what two searches of one side differ by. `aside` says what `tops` leaves out."""
    least, most = overlap_limits(run)
    if least is not None:
        floor = least * (noise.overlap if noise else 1)
        if found := _past(tops.overlaps, tops.weights, lambda value: value < floor - ROUNDING):
            message = f"The top {run.headline.k} has an overlap of {found}{aside}, less than the {floor:.1%} required."
            yield BrokenRule(rule="min_overlap", message=message)
    if most is not None:
        ceiling = most + (noise.first_hit_changed if noise else 0)
        if found := _past(tops.first_changed, tops.weights, lambda value: value > ceiling + ROUNDING):
            message = f"The share of first hits that changed is {found}{aside}, more than the {ceiling:.1%} allowed."
            yield BrokenRule(rule="max_first_hit_changed", message=message)


def _past(values: list[float], weights: list[float] | None, is_past: Callable[[float], bool]) -> str | None:
    """The mean that is past its limit, in words. A weighted one must be so without the heaviest query too."""
    if (plain := mean(values)) is not None and is_past(plain):
        return f"{plain:.1%} unweighted" if weights else f"{plain:.1%}"
    if not weights:
        return None
    others = list(weights)
    others[weights.index(max(weights))] = 0
    weighted, rest = mean(values, weights), mean(values, others)
    if weighted is not None and rest is not None and is_past(weighted) and is_past(rest):
        return f"{weighted:.1%} by weight"
    return None
