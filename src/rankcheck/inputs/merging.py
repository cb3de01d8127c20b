"""From one file's rows to its queries, with one grade for each document."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from math import fsum
from typing import Any

from rankcheck.inputs.input_file import InputFile, Place
from rankcheck.inputs.numbers import Grades
from rankcheck.inputs.readers.rows import Context, Query, Row, normal_form
from rankcheck.wording import count, quoted, some

Reader = Callable[[InputFile], Iterable[Row]]
# A query's id, or else its text and context.
_Key = tuple[str | None, str, Context]
_Pair = tuple[_Key, str, str | None]  # with the document and the judge


@dataclass(slots=True)
class CaseDraft:
    """All that is known of one query. `own` holds the keys that only a suite's inline case has."""

    id: str | None
    text: str | None = None
    ratings: dict[str, float] = field(default_factory=dict)
    tags: list[str] = field(default_factory=list)
    params: dict[str, Any] = field(default_factory=dict)
    own: dict[str, Any] = field(default_factory=dict)
    weight: float | None = None
    context: Context = ()
    times: int = 1  # how often a log has it
    shares_text: bool = False  # so its context is part of its name
    is_from_sheet: bool = False
    id_may_be_text: bool = False

    @property
    def key(self) -> str:
        if self.shares_text and self.context and not self.id:
            return f"{self.text} ({', '.join(value for _, value in self.context)})"
        return self.id or self.text or ""

    def contradicts(self, text: str | None) -> bool:
        return bool(self.text and text and self.text != text and normal_form(self.text) != normal_form(text))

    def fits(self, context: Context) -> bool:
        known = dict(_folded(self.context))
        return all(known.get(name, value) == value for name, value in _folded(context))

    def learn(self, other: "Query | CaseDraft") -> None:
        """What is already known stays."""
        self.text = self.text or other.text
        self.context = self.context or other.context
        if self.weight is None:
            self.weight = other.weight
        if other.tags:
            self.tags = list(dict.fromkeys([*self.tags, *other.tags]))
        if other.params:
            self.params = {**other.params, **self.params}


def merge_rows(source: InputFile, read: Reader, grades: Grades) -> list[CaseDraft]:
    """Equal repeats merge, and several judges are averaged. Raises with every problem of the file."""
    merger = _RowMerger(source, grades)
    merger.add(read(source))
    if merger.clashes:
        merger.report_clashes(read(source))
    source.check()
    merger.average_judges()
    queries = list(merger.queries.values())
    _name_by_context(source, queries)
    return queries


def _key(query: Query) -> _Key:
    return (query.id, "", ()) if query.id else (None, normal_form(query.text), _folded(query.context))


def _folded(context: Context) -> Context:
    """`en-US` and `en-us` are one locale."""
    return tuple((name, normal_form(value).casefold()) for name, value in context) if context else ()


class _RowMerger:
    def __init__(self, source: InputFile, grades: Grades) -> None:
        self.source, self.grades = source, grades
        self.queries: dict[_Key, CaseDraft] = {}
        self.votes: dict[_Key, dict[str, dict[str, float]]] = {}  # by document and judge
        self.clashes: set[_Pair] = set()

    def add(self, rows: Iterable[Row]) -> None:
        problem, grades = self.source.problem, self.grades
        current, key, ratings = None, _key(Query(None)), {}
        for query, document, spelling, judge, place in rows:
            if query is not current:
                if not query.key:
                    if document or spelling:
                        problem(place, "there is no query here, and none above. Add it.")
                    continue
                current, key = query, _key(query)
                ratings = self._draft(key, query, place).ratings
            try:
                grade = grades[spelling]
            except ValueError as error:
                problem(place, str(error))
                continue
            if grade is None:
                continue
            if not document:
                problem(place, f"{quoted(query.text or query.id)} has a grade but no document id. Add it.")
            elif judge is None:
                if ratings.setdefault(document, grade) != grade:
                    self.clashes.add((key, document, judge))
            elif self.votes.setdefault(key, {}).setdefault(document, {}).setdefault(judge, grade) != grade:
                self.clashes.add((key, document, judge))

    def _draft(self, key: _Key, query: Query, place: Place) -> CaseDraft:
        source = self.source
        if not source.holds_judgments and query.weight is not None:
            query = query._replace(weight=query.weight * query.times)
        if (known := self.queries.get(key)) is None:
            tags = list(dict.fromkeys(query.tags)) if query.tags else []
            known = self.queries[key] = CaseDraft(
                query.id, query.text, {}, tags, dict(query.params), {}, query.weight, query.context, query.times
            )
            known.is_from_sheet, known.id_may_be_text = source.is_sheet, source.ids_may_be_texts
            return known
        self._check_agrees(known, query, place)
        if not source.holds_judgments:
            known.times += query.times
            if known.weight is not None and query.weight is not None:
                known.weight += query.weight
        if query.text == key[1]:
            known.text = query.text  # of two spellings, the plain one
        known.learn(query)
        return known

    def _check_agrees(self, known: CaseDraft, query: Query, place: Place) -> None:
        source, name = self.source, query.key
        if known.contradicts(query.text):
            cause = f"query {quoted(name)} is {quoted(query.text)} here and {quoted(known.text)} above"
            source.problem(place, f"{cause}. Give each query its own id.")
        elif source.holds_judgments and not query.context and not _agree(known.params, query.params):
            source.problem(place, f"query {quoted(name)} has other parameters above. Give each query its own id.")
        elif source.holds_judgments and None not in (known.weight, query.weight) and known.weight != query.weight:
            raise source.refusal(
                place,
                f"query {quoted(name)} has the weight {query.weight:g} here and {known.weight:g} above. "
                "A weight is the query's, so give it the same one on each row.",
            )

    def report_clashes(self, rows: Iterable[Row]) -> None:
        """A second pass, so that the first need not remember a line for every grade."""
        source = self.source
        firsts: dict[_Pair, tuple[float, Place]] = {}
        for query, document, spelling, judge, place in rows:
            pair = _key(query), document, judge
            if pair in self.clashes and (grade := self.grades.get(spelling)) is not None:
                first, first_place = firsts.setdefault(pair, (grade, place))
                if first != grade:
                    judges = "" if judge else ' If several people rated it, a "judge" column would average them.'
                    source.problem(
                        place,
                        f"{quoted(query.text or query.id)} / {document} is rated {grade:g} here "
                        f"and {first:g} on {source.where(first_place)}. Keep one.{judges}",
                    )

    def average_judges(self) -> None:
        averaged = decided = 0
        for key, documents in self.votes.items():
            ratings = self.queries[key].ratings
            for document, by_judge in documents.items():
                if document in ratings:
                    decided += 1
                else:
                    ratings[document] = fsum(by_judge.values()) / len(by_judge)
                    averaged += len(by_judge) > 1
        note = self.source.note
        if decided:
            note("final_ratings", f"the final rating is used, not the judges' own, in {count(decided, 'judgment')}.")
        if averaged:
            note("judges_averaged", f"several judges' grades are averaged in {count(averaged, 'judgment')}.")


def _agree(params: Mapping[str, object], others: Mapping[str, object]) -> bool:
    return all(params.get(name, value) == value for name, value in others.items())


def _name_by_context(source: InputFile, queries: list[CaseDraft]) -> None:
    names = list(dict.fromkeys(name for query in queries for name, _ in query.context))
    texts: Mapping[str, int] = Counter(normal_form(query.text) for query in queries) if names else {}
    shared = [query for query in queries if texts[normal_form(query.text)] > 1] if names else []
    for query in shared:
        query.shares_text = True
    if shared:
        source.note(
            "queries_split",
            f"queries of one text are told apart by {some(list(map(quoted, names)))}: "
            f"{some([query.key for query in shared], 3)}. "
            f"To merge them, give {source.options.how_to_name('params', '')}.",
        )
