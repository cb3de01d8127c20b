"""Match results to judgments. Ids that fail to join would otherwise just look like a poor search."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from rankcheck.errors import InputError
from rankcheck.findings import Finding
from rankcheck.offline.rankings import Ranking
from rankcheck.offline.trec_export import trec_id
from rankcheck.suite.model import Case
from rankcheck.wording import count, some

# Over fewer queries than this, finding no judged document at all may just be a poor search.
_ENOUGH_QUERIES = 10


def join(cases: Sequence[Case], rankings: Mapping[str, Ranking]) -> tuple[dict[str, Ranking], list[Finding]]:
    """The rankings by case id. Results may name a query by its id, or by its text where no other has it."""
    texts = Counter(case.query for case in cases)
    rest, joined = dict(rankings), {}
    for case in cases:
        if case.id in rest:
            joined[case.id] = rest.pop(case.id)
    for case in cases if rest else ():
        for name in (trec_id(case.id), case.query if texts[case.query] == 1 else None):
            if name in rest and case.id not in joined:
                joined[case.id] = rest.pop(name or "")
    absent = [case.id for case in cases if case.id not in joined]
    if not joined or 2 * len(joined) < min(len(rankings), len(cases)):
        raise InputError(
            f"Only {len(joined):,} of the results' {count(len(rankings), 'query')} are in the judgments. "
            f"The results have ids such as {some(list(rest)[:3]) or 'none'}, and the judgments {some(absent[:3])}. "
            "Check that they belong together."
        )
    for case in cases:
        if case.id in joined and "%" in "".join(hits := joined[case.id].hits):
            spelt = {trec_id(id_): id_ for id_ in case.ratings} | {id_: id_ for id_ in case.ratings}
            joined[case.id] = joined[case.id]._replace(hits=[spelt.get(hit, hit) for hit in hits])
    findings = list(_document_findings([(case, joined[case.id].hits) for case in cases if case.id in joined]))
    if rest:
        message = f"{count(len(rest), 'query')} in the results but not in the judgments, left out: {some(rest)}."
        findings.append(Finding(code="not_in_judgments", message=message, queries=list(rest)))
    return joined, findings


def _loosely(id_: str) -> str:
    return id_.casefold().removesuffix(".0").lstrip("0")


def _document_findings(answered: list[tuple[Case, list[str]]]) -> Iterator[Finding]:
    answered = [(case, hits) for case, hits in answered if case.ratings and hits]
    missed = [(case, hits) for case, hits in answered if case.ratings.keys().isdisjoint(hits)]
    found = len(answered) - len(missed)
    if len(missed) <= found:
        return
    near = [(case, hits) for case, hits in missed if set(map(_loosely, hits)) & set(map(_loosely, case.ratings))]
    case, hits = (near or missed)[0]
    message = (
        f"{len(missed):,} of {count(len(answered), 'query')} with hits found no judged document. "
        f"For {case.id}, the results have ids such as {some(hits[:3])}, and the judgments "
        f"{some(list(islice(case.ratings, 3)))}. Check that both spell document ids the same way."
    )
    if len(near) > found or (not found and len(missed) >= _ENOUGH_QUERIES):
        raise InputError(message)
    yield Finding(code="documents_not_joined", message=message, queries=[case.id for case, _ in missed])
