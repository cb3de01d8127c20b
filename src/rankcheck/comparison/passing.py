"""What can be said of a comparison that breaks no rule."""

from typing import NamedTuple

from rankcheck.comparison.model import Verdict
from rankcheck.comparison.reading import Reading
from rankcheck.suite.rules import Gate
from rankcheck.wording import some

# From this share of the queries moving, "unchanged" would mislead.
_MUCH_MOVED = 0.1


class Passing(NamedTuple):
    verdict: Verdict
    summary: str
    label: str | None = None


def passing_verdict(reading: Reading, gate: Gate, risen: list[str]) -> Passing:
    """`risen` are the metrics that are significantly better."""
    if not reading.ids:
        return Passing(
            "unchanged", "The hits changed no more than the gate allows. There are no judgments to score by."
        )
    aside = f", with {reading.set_aside} set aside" if reading.set_aside else ""
    if risen:
        name, change = risen[0], reading.metrics[risen[0]]
        rise = f"{name} rose by {change.change:.4f}, from {change.baseline:.4f} to {change.candidate:.4f}{aside}"
        return Passing("improved", f"{rise}, which is significant (adjusted p = {change.adjusted_p_value:.2g}).")
    names = reading.gated or list(reading.metrics)
    moved = {name: change for name in names if (change := reading.metrics[name]).better or change.worse}
    if not moved:
        return Passing("unchanged", f"No query's {some(names, 9)} moved{aside}.")
    if not reading.gated:
        advice = "Add a metric such as ndcg@10 for a verdict."
        return Passing("inconclusive", f"Only a floor can gate {some(names)}. {advice}")
    both = [(name, changes[name].interval) for changes in (reading.metrics, reading.unweighted) for name in moved]
    lower_bounds = [(interval[0], name) for name, interval in both if interval]
    if not lower_bounds:
        return Passing("inconclusive", "No rule is broken, but one query could have missed a drop of any size.")
    lowest, name = min(lower_bounds)
    if lowest <= -gate.max_drop:
        missed = f"this suite could have missed a drop of up to {-lowest:.4f} in {name}"
        return Passing("inconclusive", f"No rule is broken{aside}, but {missed}. More queries would narrow that.")
    summary = f"No rule is broken{aside}, and every 95% interval rules out a drop of {gate.max_drop:g}."
    for name, change in moved.items():
        if change.better + change.worse >= _MUCH_MOVED * len(reading.ids):
            size = "net" if abs(change.change or 0) <= gate.max_drop else "clear"
            label = f"No {size} change: {change.better:,} better, {change.worse:,} worse"
            return Passing("unchanged", f"{label} in {name}. {summary}", label)
    return Passing("unchanged", summary)
