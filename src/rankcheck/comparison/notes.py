"""What a reader should know beside the verdict."""

from collections.abc import Iterator, Mapping

from rankcheck.comparison.gate import Decision
from rankcheck.comparison.model import MetricChange
from rankcheck.comparison.pairing import Pairing
from rankcheck.comparison.reading import Reading
from rankcheck.comparison.readings import Readings
from rankcheck.runs.run import Run
from rankcheck.wording import count, quoted

_WORTH_TELLING = 0.1  # of a move


def same_on_both_sides(pairing: Pairing) -> Iterator[str]:
    old, new = pairing.baseline, pairing.candidate
    if any(was.hits != now.hits for was, now in pairing.shared.values()):
        return  # documents can be rewritten in place
    if old.created == new.created:
        yield "Both sides are the same run, so this compares it with itself."
    elif pairing.same_search and not pairing.differences.sentences and _uuids(old) == _uuids(new) != set():
        yield "Both sides are the same index, searched the same way, so this compares it with itself."


def what_was_set_aside(whole: Readings, decision: Decision) -> Iterator[str]:
    if part := _part(whole.as_scored, whole.without_ties, whole.as_scored):
        yield f"The order of hits that tie moved {part}."
    turnover = whole.turnover
    if decision.reading is whole.without_ties and not turnover.is_alone:
        return
    if part := _part(whole.without_ties, whole.without_turnover, whole.as_scored):
        arrived, gone = count(turnover.newcomer_count, "unjudged hit"), count(len(turnover.gone), "relevant document")
        cause = "Documents that came and went" if turnover.objection else "Turnover"
        yield f"{cause} ({arrived} new, {gone} gone) moved {part}."
    if turnover.objection and turnover.objection.sentence not in decision.summary:
        yield turnover.objection.sentence


def worst_tag(tags: Mapping[str, Mapping[str, MetricChange]], headline: str) -> Iterator[str]:
    falls = {tag: changes[headline] for tag, changes in tags.items() if (changes[headline].change or 0) < 0}
    if falls:
        tag, change = min(falls.items(), key=lambda fall: fall[1].change or 0)
        queries = count(change.better + change.worse + change.same, "query")
        yield (
            f"The tag that fell most is {quoted(tag)} ({queries}): "
            f"{headline} went from {change.baseline:.4f} to {change.candidate:.4f}."
        )


def _part(including: Reading, excluding: Reading, scored: Reading) -> str | None:
    """What one reading holds and the other leaves out, for the first metric in which that matters."""
    for name in scored.gated:
        part = including.means(name, weighted=True)[1] - excluding.means(name, weighted=True)[1]
        change = scored.metrics[name].change or 0
        if round(part, 4) and abs(part) >= _WORTH_TELLING * abs(change):
            return f"{name} by {part:+.4f}, and all else by {change - part:+z.4f}"
    return None


def _uuids(run: Run) -> set[str]:
    return {state.uuid for state in run.target.indices.values() if state.uuid} if run.target else set()
