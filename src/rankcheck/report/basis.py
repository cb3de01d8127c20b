"""The small print: what was searched and how, and what the figures rest on."""

from collections.abc import Iterator, Sequence

from rankcheck.report import numbers
from rankcheck.report.view import View
from rankcheck.runs.run import Run
from rankcheck.wording import count


def origin(view: View) -> str:
    """What was searched, and what differs in the baseline."""
    now = _searched(view.run)
    before = _searched(view.comparison.baseline) if view.comparison else now
    other = ", ".join(part for part in before if part not in now)
    return ", ".join([*now, *_cross_check(view.run)]) + (f" (baseline: {other})" if other else "")


def basis(view: View) -> str:
    """What the scores rest on, or without judgments, what was counted."""
    run, comparison = view.run, view.comparison
    total, k, sides = count(run.total, "query"), run.headline.k, view.sides.values()
    judged, empty = [side.judged_share for side in sides], [side.empty_share for side in sides]
    if not view.has_scores:
        parts = [f"{len(run.queries):,} of {total} searched", f"k={k}", f"{_shares(empty)} with no hits"]
        return ", ".join(parts if run.empty_share is not None else parts[:2])
    parts = [
        f"{comparison.paired:,} of {total} scored on both sides" if comparison else f"{run.evaluated:,} of {total}"
    ]
    if effective := (comparison or run).effective_queries:
        parts[0] += f" ({numbers.amount(round(effective, 1))} effective under their weights)"
    parts += [f"k={k}", f"relevant from grade {run.relevant_rating_threshold:g}"]
    if any(share is not None for share in judged):
        parts.append(f"{_shares(judged)} of hits judged")
    if any(empty):
        parts.append(f"{_shares(empty)} of queries with no hits")
    return ", ".join(parts)


def overlap(view: View) -> str:
    """How much the results changed, whichever side is better. Empty where nothing was compared."""
    if view.comparison is None or view.comparison.overlap.mean is None:
        return ""
    found = view.comparison.overlap
    parts = [
        f"{numbers.percent(found.mean)} overlap in the top {view.run.headline.k}{_unweighted(found.unweighted_mean)}",
        f"first hit changed for {numbers.percent(found.first_hit_changed)} of queries"
        + _unweighted(found.unweighted_first_hit_changed),
    ]
    if found.newly_empty:
        parts.append(f"{count(len(found.newly_empty), 'query')} newly empty")
    return ", ".join(parts)


def _unweighted(share: float | None) -> str:
    return "" if share is None else f" by weight (unweighted {numbers.percent(share)})"


def _shares(sides: Sequence[float | None]) -> str:
    return " → ".join(map(numbers.percent, sides))


def _searched(run: Run) -> list[str]:
    function = run.search.function if run.search else None
    if run.route == "function":
        return [f"function {function}" if function else "a search function"]
    if run.target is None:
        return ["results file"] if run.queries else []
    parts = [
        f"index {run.target.name}",
        None if run.target.documents is None else count(run.target.documents, "document"),
        run.target.engine,
        function and f"requests from {function}",
        run.route and f"through _{run.route}",
    ]
    return [part for part in parts if part]


def _cross_check(run: Run) -> Iterator[str]:
    if run.cross_checked and run.cross_checked.queries:
        yield f"{count(run.cross_checked.queries, 'query')} cross-checked"
