"""The "Why" of a comparison: the causes behind its verdict, added up over queries."""

from collections import Counter
from collections.abc import Sequence

from rankcheck.comparison.model import Comparison
from rankcheck.comparison.mover import Mover
from rankcheck.comparison.movers import find_movers
from rankcheck.wording import count

_MOST_REASONS = 8
_UNKNOWN = "a cause that is unknown"


def deciding_movers(change: Comparison) -> list[Mover]:
    """The gains of an improvement, and otherwise the drops, in the metric that the verdict rests on. Biggest first."""
    if not change.movers:
        return []
    gains, metric = change.verdict == "improved", _deciding_metric(change)
    movers = [mover for mover in change.movers if mover.metric == metric]
    if metric != next(iter(change.metrics)):
        # A mover goes by the headline if that moved, and may then have gone the other way.
        others = [mover.id for mover in change.movers if mover.metric != metric]
        movers += find_movers(change.baseline, change.candidate, others, metric)
    movers = [mover for mover in movers if (mover.change > 0) == gains]
    return sorted(movers, key=lambda mover: -abs(mover.change) * change.candidate.queries[mover.id].counts_as)


def _deciding_metric(change: Comparison) -> str:
    metrics, significance = change.metrics, change.candidate.gate.significance
    if change.verdict == "improved":
        risen = {name: one.adjusted_p_value for name, one in metrics.items() if (one.change or 0) > 0}
        named = [name for name, p_value in risen.items() if p_value is not None and p_value <= significance]
    else:
        named = [word for broken in change.broken_rules for word in broken.rule.split() if word in metrics]
        named += [name for name, one in metrics.items() if one.worse]
    return next(iter([*named, *metrics]))


def tally(movers: Sequence[Mover]) -> list[str]:
    """Of movers in one metric and direction: "41 of 60 drops in mrr@10: the overview boost (1 → 4)."."""
    if not movers:
        return []
    examined = [mover for mover in movers if mover.cause != "not_examined"]
    noun, metric = "gain" if movers[0].change > 0 else "drop", movers[0].metric
    whole = f"{count(len(movers), noun)} in {metric}"
    if not examined:
        return [f"None of the {whole} was examined."]
    if len(examined) < len(movers):
        whole = f"the {len(examined):,} examined {noun}s in {metric} (of {len(movers):,})"
    reasons = Counter(mover.reason for mover in examined)
    unknown = reasons.pop("", 0)
    lines = reasons.most_common(_MOST_REASONS)
    if rest := reasons.total() - sum(times for _, times in lines):
        lines.append((count(len(reasons) - len(lines), "other cause"), rest))
    if unknown:
        lines.append((_UNKNOWN, unknown))
    return [f"{times:,} of {whole}: {reason}." for reason, times in lines]
