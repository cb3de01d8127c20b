"""Match results to judgments. Ids that fail to join would otherwise just look like a poor search."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice

from rankcheck.errors import InputError
from rankcheck.findings import Finding, about_queries
from rankcheck.inputs.results.trec import trec_id
from rankcheck.runs.rankings import Ranking
from rankcheck.suite.model import Case
from rankcheck.wording import count, some

# Over fewer queries than this, finding no judged document at all may just be a poor search.
_ENOUGH_QUERIES = 10


def join(cases: Sequence[Case], rankings: Mapping[str, Ranking]) -> tuple[dict[str, Ranking], list[Finding]]:
    """The rankings by case id, with document ids spelt as the judgments spell them."""
    names = _names_in_results(cases, rankings)
    used = set(names.values())
    unused = [name for name in rankings if name not in used]
    if not names or 2 * len(names) < min(len(rankings), len(cases)):
        absent = [case.id for case in cases if case.id not in names]
        raise InputError(
            f"Only {len(names):,} of the results' {count(len(rankings), 'query')} are in the judgments. "
            f"The results have ids such as {some(unused[:3]) or 'none'}, and the judgments {some(absent[:3])}. "
            "Check that they belong together."
        )
    answered = [case for case in cases if case.id in names]
    joined = {case.id: _respelt(rankings[names[case.id]], case) for case in answered}
    unjoined, is_certain = unjoined_documents([(case, joined[case.id].hits) for case in answered])
    if is_certain:
        raise InputError(unjoined[0].message)
    return joined, [
        *unjoined,
        *about_queries("not_in_judgments", unused, "in the results but not in the judgments, left out"),
    ]


def _names_in_results(cases: Sequence[Case], results: Mapping[str, object]) -> dict[str, str]:
    """Results may name a query by its id, by that as a TREC file spells it, or by a text that no other query has."""
    names = {case.id: case.id for case in cases if case.id in results}
    unclaimed = results.keys() - names.keys()
    if not unclaimed:
        return names
    texts = Counter(case.query for case in cases)
    for case in cases:
        spellings = [trec_id(case.id), *([case.query] if case.query and texts[case.query] == 1 else [])]
        name = next((spelling for spelling in spellings if spelling in unclaimed), None)
        if name is not None and case.id not in names:
            names[case.id] = name
            unclaimed.remove(name)
    return names


def _respelt(ranking: Ranking, case: Case) -> Ranking:
    """A TREC file percent-encodes the white space in an id."""
    if "%" not in "".join(ranking.hits):
        return ranking
    spelt = {trec_id(id_): id_ for id_ in case.ratings} | {id_: id_ for id_ in case.ratings}
    return ranking._replace(hits=[spelt.get(hit, hit) for hit in ranking.hits])


def _loosely(id_: str) -> str:
    return id_.casefold().removesuffix(".0").lstrip("0")


def unjoined_documents(answered: list[tuple[Case, list[str]]]) -> tuple[list[Finding], bool]:
    """A finding if most queries found no judged document, and whether the ids are all but certain to be at fault."""
    answered = [(case, hits) for case, hits in answered if case.ratings and hits]
    missed = [(case, hits) for case, hits in answered if case.ratings.keys().isdisjoint(hits)]
    found = len(answered) - len(missed)
    if len(missed) <= found:
        return [], False
    near = [(case, hits) for case, hits in missed if set(map(_loosely, hits)) & set(map(_loosely, case.ratings))]
    case, hits = (near or missed)[0]
    message = (
        f"{len(missed):,} of {count(len(answered), 'query')} with hits found no judged document. "
        f"For {case.id}, the results have ids such as {some(hits[:3])}, and the judgments "
        f"{some(list(islice(case.ratings, 3)))}. Check that both spell document ids the same way."
    )
    finding = Finding(code="documents_not_joined", message=message, queries=[case.id for case, _ in missed])
    return [finding], len(near) > found or (not found and len(missed) >= _ENOUGH_QUERIES)
