"""Tell a real move from noise, by searching again. It works on any `Searcher`."""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import ceil

from rankcheck.comparison.compare import compare_runs
from rankcheck.comparison.model import Comparison
from rankcheck.comparison.noise import Noise, measure_noise
from rankcheck.errors import ClusterError
from rankcheck.findings import Finding
from rankcheck.progress import Progress, silently
from rankcheck.runs.rankings import Rankings
from rankcheck.runs.reference import Reference
from rankcheck.runs.run import BrokenRule, Run
from rankcheck.runs.scoring import score_rankings
from rankcheck.suite.model import Case
from rankcheck.wording import count
from rankcheck.workflows.measurement import NOISY, NOT_REPEATED, Measurement

# A ranking is steady if this many searches of the queries that moved rank as before. A few are each searched often.
_PROBES, _MOST_PROBES_EACH = 20, 10
# A noisy suite is repeated whole until this many searches are made: two draws say little about a few queries.
_REPEATED_SEARCHES, _MOST_REPEATS = 300, 19
# A history tries its luck against the same reference every night, so a rise must be this many times the margin.
_CAUTION_IN_A_HISTORY = 2.0


def compare_with_repeats(
    baseline: Run | Measurement,
    candidate: Measurement,
    *,
    confirm: bool | None = None,
    also_broken: Sequence[BrokenRule] = (),
    progress: Progress | None = None,
) -> Comparison:
    """Where a ranking is noisy, an alarm or an improvement must exceed the noise, and hold in a fresh repeat.

    The scores are always those of the first search. `confirm=False` searches nothing again.
    """
    before = baseline if isinstance(baseline, Run) else baseline.run
    compare = partial(compare_runs, also_broken=also_broken)
    first = compare(before, candidate.run)
    if confirm is False or not _is_worth_repeating(first):
        return first
    progress, moved = progress or silently, _moved_queries(first)
    try:
        if not any(_is_noisy(side, moved) for side in (candidate, baseline) if isinstance(side, Measurement)):
            return first.model_copy(update={"searched_again": True})
        times = min(_MOST_REPEATS, ceil(_REPEATED_SEARCHES / len(candidate.run.queries)))
        candidates = _repeat(candidate, times, progress)
        baselines = [] if isinstance(baseline, Run) else _repeat(baseline, times, progress)
    except ClusterError as error:
        message = f"The verdict rests on one search, and may be noise, because searching again failed: {error}"
        return _with_finding(first, Finding(code=NOT_REPEATED, message=message))
    rescored = [compare(run, candidate.run).baseline for run in baselines]
    noise = measure_noise([first.baseline, *rescored], [first.candidate, *candidates])

    def beyond(noise: Noise) -> Comparison:
        repeat = compare(baselines[0] if baselines else before, candidates[0], noise=noise)
        return compare(before, candidate.run, noise=noise, repeat=repeat)

    change = beyond(noise)
    if change.verdict == "improved" and isinstance(before, Reference):
        change = beyond(replace(noise, caution=_CAUTION_IN_A_HISTORY))
    notes = change.notes
    if change.verdict != first.verdict:
        notes = [f"One search alone would say {first.verdict}, but this ranking's noise can explain that.", *notes]
    change = change.model_copy(update={"notes": notes, "searched_again": True})
    return _with_finding(change, _about(noise, change, times))


def _is_worth_repeating(change: Comparison) -> bool:
    measured = change.complete and change.baseline.complete and change.candidate.complete
    return measured and (not change.passed or change.verdict == "improved")


def _moved_queries(change: Comparison) -> set[str]:
    """Up or down alike: to repeat only the losers would bias the candidate upward."""
    after = change.candidate.queries
    return {
        id_
        for id_, old in change.baseline.queries.items()
        if old.ranking().hits != after[id_].hits or old.hits_at != after[id_].hits_at
    }


def _is_noisy(side: Measurement, moved: set[str]) -> bool:
    if not moved:
        return False
    queries = side.run.queries
    if any(query.unstable for query in queries.values()):
        return True
    cases = [case for case in side.query_set.cases if case.id in moved]
    sample = random.Random(0).sample(cases, min(_PROBES, len(cases)))
    for _ in range(min(_MOST_PROBES_EACH, _PROBES // len(sample))):
        for id_, again in _search(side, sample, silently).queries.items():
            if again.unstable or (again.hits, again.hits_at) != (queries[id_].hits, queries[id_].hits_at):
                return True
    return False


def _repeat(side: Measurement, times: int, progress: Progress) -> list[Run]:
    def repeating(_: str, done: int, total: int) -> None:
        progress("Repeating a noisy ranking", done, total)

    return [score_rankings(side.query_set, _search(side, side.query_set.cases, repeating)) for _ in range(times)]


def _search(side: Measurement, cases: Sequence[Case], progress: Progress) -> Rankings:
    found = side.searcher.search(cases, progress)
    if found.error or found.failures:
        raise ClusterError(found.error or next(iter(found.failures.values())).reason)
    return found


def _about(noise: Noise, change: Comparison, repeats: int) -> Finding:
    message = (
        f"The ranking is noisy, so every query was searched {count(repeats + 1, 'time')}. From one search to the next, "
        f"{noise.first_hit_changed:.0%} of first hits change, and {noise.overlap:.0%} of the top hits stay."
    )
    if change.paired:
        headline = str(change.candidate.headline)
        message += f" Noise alone can move {headline} by {noise.margin(headline, weighted=True):.4f}."
    return Finding(code=NOISY, message=message)


def _with_finding(change: Comparison, finding: Finding) -> Comparison:
    return change.model_copy(update={"findings": [*change.findings, finding]})
