"""Join a queries file to the judged queries."""

from collections import defaultdict

from rankcheck.findings import Finding
from rankcheck.inputs.input_file import InputFile
from rankcheck.inputs.merging import CaseDraft
from rankcheck.inputs.readers.rows import looks_like_an_id, normal_form
from rankcheck.wording import count, quoted, some

_TOTALS = ("total", "totals", "grand total", "sum", "all")


class QueryFile:
    """Where judgments need it for their texts, it may hold other splits too, and so it adds no query.

    Otherwise it is the suite's own list or log, and its unjudged queries stay.
    """

    def __init__(self, source: InputFile, listed: list[CaseDraft]) -> None:
        self.source = source
        self.findings: list[Finding] = []
        self.listed = self._without_total(listed)
        self._by_key = {query.key: query for query in self.listed}
        self._by_text: dict[str, list[CaseDraft]] = defaultdict(list)

    def _without_total(self, listed: list[CaseDraft]) -> list[CaseDraft]:
        """An analytics export may begin or end with a row of sums, which would weigh as much as all its queries."""
        for row in (listed[0], listed[-1]):
            if row.weight and (row.text or "").casefold().rstrip(":") in _TOTALS and len(listed) > 2:
                others = [query for query in listed if query is not row]
                if row.weight >= 0.999 * sum(query.weight or 0 for query in others):
                    message = f"{self.source.path}: the row {quoted(row.text)} sums up the others, and is left out."
                    self.findings.append(Finding(code="total_row", message=message))
                    return others
        return listed

    def join(self, known: list[CaseDraft]) -> list[CaseDraft]:
        for query in self.listed if known else ():
            self._by_text[normal_form(query.text)].append(query)
        pairs = [(query, self._find(query)) for query in known]
        only_gives_texts = any(_takes_text(query, found) for query, found in pairs)
        self._weigh(count_repeats=not only_gives_texts)
        lost = self._lost(pairs)
        for query, found in pairs:
            if found is not None:
                self._complete(query, found)
        kept = [query for query in known if query.key not in lost]
        if only_gives_texts:
            return kept
        taken = {query.key for query in known} | {found.key for _, found in pairs if found}
        return kept + [query for query in self.listed if query.key not in taken]

    def _find(self, query: CaseDraft) -> CaseDraft | None:
        if query.id is not None and query.id in self._by_key:
            return self._by_key[query.id]
        same_text = self._by_text.get(normal_form(query.text or query.id), [])
        # Two ids that differ are two queries, unless one is just the text again.
        is_named = query.id not in (None, query.text)
        alike = [other for other in same_text if other.fits(query.context) and not (is_named and other.id)]
        if len(alike) > 1 and alike[0].context:
            self.source.problem(
                None,
                f"the judged query {quoted(query.key)} may be any of {some([other.key for other in alike])}. Add "
                f"{quoted(alike[0].context[0][0])} to the judgments, "
                f"or give {self.source.options.how_to_name('params', '')}.",
            )
        if alike:
            return alike[-1]
        # A column named "query" may hold ids. Topics have lost their leading zeros.
        found = self._by_key.get(query.key) or (self._by_key.get(query.key.lstrip("0")) if query.id else None)
        return found if found and found.id else None

    def _weigh(self, *, count_repeats: bool) -> None:
        """A weight column comes first. Without one, a query weighs as often as it is listed."""
        has_weights = any(query.weight is not None for query in self.listed)
        if has_weights or self.source.options.weight is False or all(query.times == 1 for query in self.listed):
            return
        if count_repeats or "weight" in self.source.roles:
            for query in self.listed:
                query.weight = float(query.times)
            self.source.roles.setdefault("weight", "the number of repeats")
            searches = sum(query.times for query in self.listed)
            message = (
                f"{self.source.path}: has {count(searches, 'search', 'searches')} for "
                f"{count(len(self.listed), 'query')}. Each query weighs as often as it was searched."
            )
            self.findings.append(Finding(code="repeats_counted", message=message))

    def _lost(self, pairs: list[tuple[CaseDraft, CaseDraft | None]]) -> set[str]:
        """The queries that are left with nothing to search for. If they are most, the files do not belong together."""
        needy = [(query, found) for query, found in pairs if query.text is None and not query.own]
        lost = [query.key for query, found in needy if found is None]
        joined = sum(found is not None for _, found in pairs)
        judged = [query.text or query.key for query, _ in pairs if query.ratings and not query.is_from_sheet]
        if 2 * len(lost) > len(needy) or (not joined and judged and all(map(looks_like_an_id, judged))):
            self.source.problem(
                None,
                f"has only {joined:,} of {count(len(pairs), 'judged query')}. It has ids such as "
                f"{some(list(self._by_key)[:3])}, and the judgments {some((lost or judged)[:3])}. "
                "Check that the files belong together.",
            )
        elif lost:
            lacks = f"lacks {count(len(lost), 'judged query')}, left out of the suite: {some(lost)}"
            self.findings.append(
                Finding(code="queries_not_joined", message=f"{self.source.path}: {lacks}.", queries=lost)
            )
        return set(lost)

    def _complete(self, query: CaseDraft, found: CaseDraft) -> None:
        if query.id is not None and query.contradicts(found.text):
            self.source.problem(
                None,
                f"query {quoted(query.key)} is {quoted(found.text)} here and {quoted(query.text)} "
                "in the judgments. Check that the files belong together.",
            )
        elif query.contradicts(found.text):
            query.text = found.text
        query.learn(found)


def _takes_text(query: CaseDraft, found: CaseDraft | None) -> bool:
    """Whether it is judged by id alone. A judging sheet lists queries that the suite had already."""
    if found is None or found.id is None or not query.ratings or query.is_from_sheet:
        return False
    return query.text is None or query.contradicts(found.text)
