"""Name the cause of a drop from the evidence in hand, and only where that evidence supports it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rankcheck.regression.comparison import CauseCode, Mover
from rankcheck.regression.differences import Differences
from rankcheck.regression.movers import ranking
from rankcheck.run import QueryResult, Run
from rankcheck.scoring.metrics import Metric
from rankcheck.wording import count, cut, quoted, some

_TALLIES: dict[CauseCode, str] = {
    "missing": "lost a relevant document that is missing from the index",
    "no_longer_matches": "no longer match a relevant document",
    "outranked": "had a relevant document outranked",
    "tie": "moved only within a tie",
    "shard_statistics": "moved only by shard statistics",
    "unknown": "moved for a cause that is unknown",
}
_TERMS_TOLD = 2


Ranked = list[tuple[str, Any]]  # each hit, and what it is ordered by


class LostTerm(NamedTuple):
    field: str
    sentence: str


@dataclass
class Evidence:
    """About a mover's document. None is not known."""

    old: Ranked
    new: Ranked
    same_search: bool  # in request, mapping and analysis
    present: bool | None = None
    matches: bool | None = None
    only_shards: str | None = None  # how that is known
    lost_terms: list[LostTerm] = field(default_factory=list)
    rival_is_new: bool | None = None


def stored_evidence(mover: Mover, old: Run, new: Run, differences: Differences) -> Evidence:
    k = Metric.parse(mover.metric).k
    return Evidence(_keyed(old.queries[mover.id], k), _keyed(new.queries[mover.id], k), differences.same_search)


def _keyed(query: QueryResult, k: int) -> Ranked:
    hits = ranking(query, k)
    keys = query.hit_sorts or query.hit_scores
    return list(zip(hits, keys if hits == query.hits and len(keys) == len(hits) else [None] * len(hits), strict=True))


def rank_of(hits: Ranked, document: str | None) -> int | None:
    return next((rank for rank, (hit, _) in enumerate(hits, 1) if hit == document), None)


def explain_from_runs(movers: Sequence[Mover], old: Run, new: Run, differences: Differences) -> None:
    missing = set(new.missing_documents or ())
    collapses = bool(new.search and "collapse" in (new.search.request or {}))
    for mover in movers:
        if mover.change >= 0 or mover.document is None:
            continue
        evidence, query = stored_evidence(mover, old, new, differences), new.queries[mover.id]
        if new.missing_documents is not None and query.grades[mover.document] >= new.scale.threshold:
            evidence.present = mover.document not in missing
        if mover.candidate_rank:
            evidence.matches = True
        elif evidence.present and len(query.hits) < Metric.parse(mover.metric).k and not (collapses or query.hits_at):
            evidence.matches = False  # a short list holds every match
        if differences.only_shards:
            evidence.only_shards = f"of all that the runs record, only this differs: {differences.sentences[0]}"
        explain(mover, evidence, new)


def explain(mover: Mover, evidence: Evidence, candidate: Run) -> None:
    document, lost = mover.document, evidence.lost_terms
    terms = "; ".join(term.sentence for term in lost[:_TERMS_TOLD])
    mover.fields, mover.outranked_by = [], None
    cause: CauseCode
    if evidence.present is False:
        cause, told = "missing", f"{document} is missing from the index"
        mover.ranks = f"{mover.baseline_rank} → missing"
    elif evidence.matches is False:
        cause, told = "no_longer_matches", terms or f"{document} is in the index, and no longer matches the request"
        mover.ranks = f"{mover.baseline_rank} → no match"
    elif not evidence.rival_is_new and (score := _tied_score(mover, evidence)) is not None:
        cause, told = "tie", f"{document} ties with the hits that passed it, on both sides (now at {score})"
    elif evidence.only_shards:
        cause, told = "shard_statistics", evidence.only_shards
    elif lost:
        cause, told = "lost_term", terms
    elif evidence.matches and (other := rival(mover, evidence, candidate)):
        cause, told = "outranked", f"{document} is outranked by {_described(other, mover, evidence, candidate)}"
        mover.outranked_by = other
    else:
        cause, told = "unknown", ""
    if cause in ("no_longer_matches", "lost_term"):
        mover.fields = list(dict.fromkeys(term.field for term in lost))
    mover.cause, mover.evidence = cause, told


def rival(mover: Mover, evidence: Evidence, candidate: Run) -> str | None:
    """The best hit that has passed the document and is worth less."""
    grades = candidate.queries[mover.id].grades
    worth = grades.get(mover.document or "", 0)
    were_above = {hit for hit, _ in evidence.old[: mover.baseline_rank]}
    passed = [hit for hit, _ in evidence.new[: mover.candidate_rank] if hit not in were_above]
    return next((hit for hit in passed if grades.get(hit, 0) < worth), passed[0] if passed else None)


def _described(other: str, mover: Mover, evidence: Evidence, candidate: Run) -> str:
    grade = candidate.queries[mover.id].grades.get(other)
    title = next((value for value in candidate.documents.get(other, {}).values() if isinstance(value, str)), None)
    before = rank_of(evidence.old, other)
    past = f"was at {before}" if before else "was not among the baseline's hits"
    facts = f"{'unjudged' if grade is None else f'grade {grade:g}'}, {'new' if evidence.rival_is_new else past}"
    return f"{other}{f' {quoted(cut(title, 40))}' if title else ''} ({facts})"


def _tied_score(mover: Mover, evidence: Evidence) -> Any:
    """The score that it shares, on both sides, with every hit that passed it."""
    old, new = [key for _, key in evidence.old], [key for _, key in evidence.new]
    was, now = mover.baseline_rank, mover.candidate_rank
    if was is None or was > len(new) or (score := old[was - 1]) is None:
        return None
    if now is None:
        return score if evidence.same_search and old == new and score == old[-1] else None
    # The baseline's tie may go on below its stored hits. That is taken on trust only where nothing else changed.
    unseen = score if evidence.same_search and old[-1] == score else None
    before = dict(evidence.old)
    passed = {hit for hit, _ in evidence.new[:now]}.difference(list(before)[:was])
    tied_before = all(before.get(hit, unseen) == score for hit in passed)
    return new[now - 1] if passed and tied_before and new[was - 1] == new[now - 1] else None


def tally_causes(movers: Sequence[Mover], examined: int | None = None) -> list[str]:
    """Over the worse queries, or only the worst `examined` of them."""
    worse = [mover for mover in movers if mover.change < 0]
    told = worse[:examined]
    whole = count(len(worse), "worse query")
    whole = whole if len(told) == len(worse) else f"the worst {len(told):,} (of {whole})"
    fields = Counter(name for mover in told for name in mover.fields)
    places = [name if len(fields) == 1 else f"{name} ({times:,})" for name, times in fields.most_common()]
    lost = f"lost a term match in {some(places, 3)}"
    tallies = Counter(lost if mover.fields else _TALLIES[mover.cause] for mover in told)
    return [f"{times:,} of {whole} {phrase}." for phrase, times in tallies.most_common()]
