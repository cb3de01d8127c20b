"""The rules about what is lost outright: relevant documents, and all of a query's hits."""

from collections.abc import Collection, Iterator
from math import sqrt

from rankcheck.comparison.pairing import Pairing
from rankcheck.runs.reference import Reference
from rankcheck.runs.rules import ROUNDING
from rankcheck.runs.run import BrokenRule
from rankcheck.wording import count, some

_SLOW_TURNOVER = 0.25  # of max_missing, in a night


def broken_presence(step: Pairing, reference: Reference | None) -> Iterator[BrokenRule]:
    """In a history, which has a `reference`, `step` begins at the last run that passed."""
    holder = "the last passing run" if reference else "the baseline"
    message = _lost_relevant(step, reference, holder) if step.candidate.evaluated else _shrunk(step, holder)
    if message:
        yield BrokenRule(rule="max_missing", message=message)


def _lost_relevant(step: Pairing, reference: Reference | None, holder: str) -> str | None:
    held, allowed = step.presence.held, step.candidate.gate.max_missing
    forgiven = set(reference.lost_gradually if reference else ())
    gone = [document for document in step.presence.gone if document not in forgiven]
    if not gone or len(gone) / held <= allowed + ROUNDING or (reference and _is_chance(len(gone), step)):
        return None
    return (
        f"{len(gone):,} of the {count(held, 'relevant document')} that {holder}'s index held "
        f"{'is' if len(gone) == 1 else 'are'} missing, more than the {allowed * 100:g}% allowed: {some(gone)}."
    )


def _shrunk(step: Pairing, holder: str) -> str | None:
    """With no judgments, only the size of the index shows a loss."""
    allowed, (before, after) = step.candidate.gate.max_missing, step.documents
    if not (before and after) or 1 - after / before <= allowed + ROUNDING:
        return None
    return (
        f"The index holds {count(after, 'document')}, and {holder}'s held {before:,}. "
        f"It has shrunk by {1 - after / before:.1%}, more than the {allowed * 100:g}% allowed."
    )


def _is_chance(gone: int, step: Pairing) -> bool:
    """Slow turnover is sure to take two or three relevant documents on some night, which is much of a small suite."""
    allowed, (before, after) = step.candidate.gate.max_missing, step.documents
    expected = step.presence.held * allowed * _SLOW_TURNOVER
    # About one night in a thousand passes this bound on a Poisson count.
    return allowed > 0 and after >= before * (1 - allowed) > 0 and gone <= expected + 3.5 * sqrt(expected) + 1


def broken_emptiness(pairing: Pairing, step: Pairing, sometimes_empty: Collection[str]) -> Iterator[BrokenRule]:
    """A query without judgments may have lost its hits to turnover, so it is held only against `step`'s baseline."""
    run, judged, unjudged = pairing.candidate, [], []
    missing, threshold = set(run.missing_documents or ()), run.scale.threshold
    for id_, (old, new) in pairing.shared.items():
        if new.hits or id_ in sometimes_empty:
            continue
        if any(hit in new.grades and new.grades[hit] >= threshold and hit not in missing for hit in old.hits):
            judged.append(id_)
        elif not new.grades and old.hits and step.shared.get(id_, (old, new))[0].hits:
            unjudged.append(id_)
    emptied, allowed = judged + unjudged, run.gate.max_newly_empty
    if (judged or len(unjudged) > 1) and len(emptied) / len(pairing.shared) > allowed + ROUNDING:
        message = (
            f"{len(emptied):,} of {count(len(pairing.shared), 'query')} had hits and now "
            f"{'has' if len(emptied) == 1 else 'have'} none, more than the {allowed * 100:g}% allowed: {some(emptied)}."
        )
        yield BrokenRule(rule="max_newly_empty", message=message)
