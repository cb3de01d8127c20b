"""Put two runs on one footing: the same queries, judgments, metrics and threshold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rankcheck.errors import InputError
from rankcheck.findings import Finding
from rankcheck.regression.rescoring import rescored
from rankcheck.run import Run
from rankcheck.scoring.metrics import Metric
from rankcheck.suite.rules import Gate
from rankcheck.wording import count, quoted, some


@dataclass
class Pairing:
    baseline: Run
    candidate: Run
    scored: list[str]  # on both sides
    only_in_baseline: list[str]
    only_in_candidate: list[str]
    findings: list[Finding]


def pair(baseline: Run, candidate: Run, metrics: Sequence[str] | None, gate: Gate | None) -> Pairing:
    if metrics or gate:
        names = [str(Metric.parse(name)) for name in metrics or candidate.scores]
        candidate = rescored(candidate, "candidate", candidate.queries, candidate, names, gate or candidate.gate)
    before, after = _texts(baseline), _texts(candidate)
    common = [id_ for id_ in after if id_ in before]
    reworded = [id_ for id_ in common if before[id_] and after[id_] and before[id_] != after[id_]]
    same = set(common).difference(reworded)
    shared = [id_ for id_ in candidate.queries if id_ in same and id_ in baseline.queries]
    scored = [id_ for id_ in shared if candidate.queries[id_].scores]
    if before and after and (not same or (baseline.complete and candidate.evaluated and not _any(scored, candidate))):
        raise InputError(_nothing_in_common(before, after, reworded, bool(same)))
    regraded = [id_ for id_ in shared if baseline.queries[id_].grades != candidate.queries[id_].grades]
    _check_id_field(baseline, candidate, regraded)
    only_before, only_after = [id_ for id_ in before if id_ not in after], [id_ for id_ in after if id_ not in before]
    findings = [
        *_footing(baseline, candidate),
        *_listed("judgments_changed", regraded, "with changed judgments; both sides are scored under the candidate's"),
        *_listed("query_text_changed", reworded, "with another text under the same id, left out of the comparison"),
        *_listed("only_in_baseline", only_before, "only in the baseline, left out of the comparison"),
        *_listed("only_in_candidate", only_after, "only in the candidate, left out of the comparison"),
        *_listed("baseline_failures", list(baseline.failures), "without a score in the baseline"),
    ]
    alike = baseline.scale == candidate.scale and list(baseline.scores) == list(candidate.scores)
    if regraded or not alike or len(shared) < len(baseline.queries):
        queries = {
            id_: replace(baseline.queries[id_], grades=candidate.queries[id_].grades, tags=candidate.queries[id_].tags)
            for id_ in shared
        }
        baseline = rescored(baseline, "baseline", queries, candidate, candidate.scores, Gate())
    return Pairing(baseline, candidate, scored, only_before, only_after, findings)


def _any(scored: list[str], candidate: Run) -> bool:
    """Whether a query is scored on both sides, or might have been had the candidate not failed."""
    return bool(scored) or not candidate.complete


def _texts(run: Run) -> dict[str, str | None]:
    return {id_: query.text for id_, query in run.queries.items()} | {id_: f.text for id_, f in run.failures.items()}


def _nothing_in_common(
    before: dict[str, str | None], after: dict[str, str | None], reworded: list[str], unjudged: bool
) -> str:
    if reworded:
        id_ = reworded[0]
        cause = f"{quoted(id_)} is {quoted(before[id_])} in the baseline and {quoted(after[id_])} in the candidate"
    else:
        cause = f"the baseline has {some(before, 3)}, and the candidate {some(after, 3)}"
    return f"The runs have no {'judged ' * unjudged}query in common: {cause}. Make both from the same suite."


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


def _listed(code: str, ids: list[str], phrase: str) -> Iterator[Finding]:
    if ids:
        yield Finding(code=code, message=f"{count(len(ids), 'query')} {phrase}: {some(ids)}.", queries=ids)
