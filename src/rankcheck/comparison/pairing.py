"""Put two runs on one footing: the same queries, judgments, metrics and threshold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter

from pydantic import ValidationError

from rankcheck.comparison.differences import Differences, differences_between
from rankcheck.comparison.presence import Presence, presence
from rankcheck.errors import InputError
from rankcheck.findings import Finding, about_queries
from rankcheck.runs.run import QueryResult, Run
from rankcheck.runs.scoring import score_rankings
from rankcheck.suite.rules import Gate
from rankcheck.wording import quoted, some

Pair = tuple[QueryResult, QueryResult]  # baseline and candidate


@dataclass(frozen=True)
class Pairing:
    baseline: Run
    candidate: Run
    shared: dict[str, Pair]  # searched on both sides
    scored: dict[str, Pair]  # those of them with judgments
    regraded: list[str]  # those of them whose judgments have changed since the baseline
    coverage: tuple[int, int]  # how many of the baseline's queries are compared, of how many
    presence: Presence
    differences: Differences
    only_in_baseline: list[str]
    only_in_candidate: list[str]
    findings: list[Finding]

    @property
    def documents(self) -> tuple[int, int]:
        """How many each side's index held, or 0 where that is not known."""
        old, new = self.baseline.target, self.candidate.target
        return (old and old.documents) or 0, (new and new.documents) or 0

    @property
    def shards(self) -> int:
        """The candidate's."""
        return (self.candidate.target and self.candidate.target.shards) or 1

    @property
    def judges_no_hit(self) -> bool:
        """On either side, and no search has shown that the judged documents exist."""
        if not self.scored or (self.candidate.missing_documents is not None and not self.regraded):
            return False
        return all(new.grades.keys().isdisjoint((*old.hits, *new.hits)) for old, new in self.scored.values())

    @cached_property
    def same_search(self) -> bool:
        """Known to be so. Nothing is known of an application's own search, or of a results file."""
        return self.baseline.from_engine and self.candidate.from_engine and self.differences.same_search


def pair(baseline: Run, candidate: Run, metrics: Sequence[str] | None, gate: Gate | None) -> Pairing:
    candidate = _held_to(candidate, metrics, gate)
    before, after = _texts(baseline), _texts(candidate)
    reworded = [id_ for id_, text in after.items() if text and before.get(id_) and before[id_] != text]
    same = (before.keys() & after.keys()).difference(reworded)
    shared = [id_ for id_ in candidate.queries if id_ in same and id_ in baseline.queries]
    scored = [id_ for id_ in shared if candidate.queries[id_].scores]
    if before and after and not same:
        raise InputError(_nothing_in_common("query", before, after, reworded))
    if baseline.complete and candidate.complete and candidate.evaluated and not scored:
        raise InputError(_nothing_in_common("judged query", before, after, reworded))
    regraded = [id_ for id_ in shared if baseline.queries[id_].grades != candidate.queries[id_].grades]
    _check_id_field(baseline, candidate, regraded)
    only_before, only_after = [id_ for id_ in before if id_ not in after], [id_ for id_ in after if id_ not in before]
    findings = [
        *_footing(baseline, candidate),
        *about_queries(
            "judgments_changed", regraded, "with changed judgments; both sides are scored under the candidate's"
        ),
        *about_queries(
            "query_text_changed", reworded, "with another text under the same id, left out of the comparison"
        ),
        *about_queries("only_in_baseline", only_before, "only in the baseline, left out of the comparison"),
        *about_queries("only_in_candidate", only_after, "only in the candidate, left out of the comparison"),
        *about_queries("baseline_failures", baseline.failures, "without a score in the baseline"),
    ]
    old = _scored_like(candidate, baseline, shared)
    pairs = {id_: (old.queries[id_], candidate.queries[id_]) for id_ in shared}
    coverage = len(shared), len(before)
    if baseline.evaluated and candidate.evaluated:
        coverage = len(scored), baseline.evaluated
    return Pairing(
        old,
        candidate,
        pairs,
        {id_: pairs[id_] for id_ in scored},
        regraded,
        coverage,
        presence(baseline, candidate),
        differences_between(old, candidate),
        only_before,
        only_after,
        findings,
    )


def _held_to(run: Run, metrics: Sequence[str] | None, gate: Gate | None) -> Run:
    """The run under other metrics or another gate, and with its hits as users saw them."""
    if not (run.queries and (metrics or gate or run.ignored_size)):
        return run
    try:
        query_set = run.query_set().changed(metrics=list(metrics or run.scores), gate=gate or run.gate)
    except ValidationError as error:
        raise InputError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
    return score_rankings(query_set, run.rankings(), "candidate")


def _scored_like(candidate: Run, baseline: Run, shared: list[str]) -> Run:
    """The baseline's shared queries and its failures, under the candidate's judgments and no rules."""
    if _is_scored_like(candidate, baseline, shared):
        return baseline.model_copy(update={"gate": Gate(), "broken_rules": [], "passed": baseline.complete})
    cases = []
    for id_ in shared:
        new = candidate.queries[id_]
        old = replace(baseline.queries[id_], grades=new.grades, tags=new.tags, weight=new.weight, expect=None)
        cases.append(old.case(id_))
    query_set = candidate.query_set([*cases, *baseline.failed_cases()])
    query_set = query_set.model_copy(update={"name": baseline.name, "gate": Gate()})
    return score_rankings(query_set, baseline.rankings(), "baseline")


def _is_scored_like(candidate: Run, baseline: Run, shared: list[str]) -> bool:
    """Most baselines are, and scoring one again would be most of the work of comparing."""
    measures = [(list(run.scores), run.scale) for run in (baseline, candidate)]
    if measures[0] != measures[1] or len(shared) != len(baseline.queries) or baseline.ignored_size:
        return False
    judging = attrgetter("grades", "tags", "weight")
    return all(judging(baseline.queries[id_]) == judging(candidate.queries[id_]) for id_ in shared)


def _texts(run: Run) -> dict[str, str | None]:
    return {id_: query.text for id_, query in run.queries.items()} | {id_: f.text for id_, f in run.failures.items()}


def _nothing_in_common(
    kind: str, before: dict[str, str | None], after: dict[str, str | None], reworded: list[str]
) -> str:
    if reworded:
        id_ = reworded[0]
        cause = f"{quoted(id_)} is {quoted(before[id_])} in the baseline and {quoted(after[id_])} in the candidate"
    else:
        cause = f"the baseline has {some(before, 3)}, and the candidate {some(after, 3)}"
    return f"The runs have no {kind} in common: {cause}. Make both from the same suite."


def _check_id_field(baseline: Run, candidate: Run, regraded: list[str]) -> None:
    old, new = ((run.search and run.search.id_field) or "_id" for run in (baseline, candidate))
    if old == new or not regraded:
        return
    known = {document for query in baseline.queries.values() for document in (*query.grades, *query.hits)}
    if all(known.isdisjoint(query.grades) for query in candidate.queries.values()):
        raise InputError(
            f"The baseline knows documents by {old} and the candidate by {new}, so its hits cannot be judged. "
            "Make a new baseline with the same id_field."
        )


def _footing(baseline: Run, candidate: Run) -> Iterator[Finding]:
    if added := [name for name in candidate.scores if name not in baseline.scores]:
        message = f"The baseline measured {some(baseline.scores, 9)}. Its stored hits were scored on {some(added, 9)}."
        yield Finding(code="metrics_changed", message=message)
    old, new = baseline.scale.threshold, candidate.scale.threshold
    if old != new:
        message = f"The baseline counted grades from {old:g} as relevant. Both sides are scored from {new:g}."
        yield Finding(code="threshold_changed", message=message)
