"""From one file's rows to its queries, with one grade for each document."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from math import fsum
from typing import Any

from rankcheck.suite.readers.rows import Query, Row
from rankcheck.suite.source import Place, Source
from rankcheck.wording import count, quoted, suggestion

MAX_GRADE = 1e12

_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
# Three digits after a comma may be thousands.
_DECIMAL_COMMA = re.compile(r"[-+]?(?:0,[0-9]+|[0-9]+,(?![0-9]{3}\Z)[0-9]+|[0-9],[0-9]00)")

Reader = Callable[[Source], Iterable[Row]]


@dataclass(slots=True)
class Judged:
    """All that is known of one query. `own` holds the keys that only a suite's inline case has."""

    id: str | None
    text: str | None = None
    ratings: dict[str, float] = field(default_factory=dict)
    tags: list[str] = field(default_factory=list)
    params: dict[str, Any] = field(default_factory=dict)
    own: dict[str, Any] = field(default_factory=dict)

    @property
    def key(self) -> str:
        return self.id or self.text or ""

    def contradicts(self, text: str | None) -> bool:
        return bool(self.text and text and self.text != text and self.text.split() != text.split())

    def learn(self, text: str | None, tags: Iterable[str], params: Mapping[str, Any]) -> None:
        """What is already known stays."""
        self.text = self.text or text
        if tags:
            self.tags = list(dict.fromkeys([*self.tags, *tags]))
        if params:
            self.params = {**params, **self.params}


class Grades(dict[str, float | None]):
    """The number for each spelling of a grade: None for a blank, and ValueError for what is no grade."""

    def __init__(self, labels: Mapping[str, float | None]) -> None:
        super().__init__({"": None})
        self.labels = {label.strip().casefold(): grade for label, grade in labels.items()}

    def __missing__(self, spelling: str) -> float | None:
        word, grade = spelling.strip().casefold(), None
        if word in self.labels:
            grade = self.labels[word]
        elif _NUMBER.fullmatch(word) or _DECIMAL_COMMA.fullmatch(word):
            grade = float(word.replace(",", "."))
        else:
            mend = suggestion(word, self.labels) or " Use a number, or give the word one under the suite's `labels`."
            raise ValueError(f"the grade {quoted(spelling[:80])} is not a number.{mend}")
        if abs(grade or 0) > MAX_GRADE:
            raise ValueError(f"the grade {quoted(spelling[:80])} is beyond the limit of {MAX_GRADE:g}. Rescale it.")
        self[spelling] = grade
        return grade


def merge_rows(source: Source, read: Reader, grades: Grades) -> list[Judged]:
    """Equal repeats merge, and several judges are averaged. Raises with every problem of the file."""
    queries: dict[tuple[bool, str], Judged] = {}
    votes: dict[tuple[bool, str], dict[str, dict[str, float]]] = {}
    clashes: set[tuple[str, str, str | None]] = set()
    current, key, ratings = None, (False, ""), {}
    for query, document, spelling, judge, place in read(source):
        if query is not current:
            if not query.key:
                if document or spelling:
                    source.problem(place, "there is no query here, and none above. Add it.")
                continue
            current, key = query, (query.id is None, query.key)
            ratings = _meet(source, queries, key, query, place).ratings
        try:
            grade = grades[spelling]
        except ValueError as error:
            source.problem(place, str(error))
            continue
        if grade is None:
            continue
        if not document:
            source.problem(place, f"{quoted(query.text or query.id)} has a grade but no document id. Add it.")
        elif judge is None:
            if ratings.setdefault(document, grade) != grade:
                clashes.add((query.key, document, judge))
        elif votes.setdefault(key, {}).setdefault(document, {}).setdefault(judge, grade) != grade:
            clashes.add((query.key, document, judge))
    if clashes:
        _report_clashes(source, read(source), grades, clashes)
    source.check()
    _average(source, queries, votes)
    return list(queries.values())


def _meet(
    source: Source, queries: dict[tuple[bool, str], Judged], key: tuple[bool, str], query: Query, place: Place
) -> Judged:
    if key not in queries:
        queries[key] = Judged(query.id, query.text, {}, list(dict.fromkeys(query.tags)), dict(query.params))
        return queries[key]
    known = queries[key]
    if known.contradicts(query.text):
        source.problem(
            place,
            f"query {quoted(query.id)} is {quoted(query.text)} here and {quoted(known.text)} above. "
            "Give each query its own id.",
        )
    elif any(known.params.get(name, value) != value for name, value in query.params.items()):
        source.problem(place, f"query {quoted(query.key)} has other parameters above. Give each query its own id.")
    known.learn(query.text, query.tags, query.params)
    return known


def _report_clashes(
    source: Source, rows: Iterable[Row], grades: Grades, clashes: set[tuple[str, str, str | None]]
) -> None:
    """A second pass, so that the first need not remember a line for every grade."""
    firsts: dict[tuple[str, str, str | None], tuple[float, Place]] = {}
    for query, document, spelling, judge, place in rows:
        if (pair := (query.key, document, judge)) in clashes and (grade := grades.get(spelling)) is not None:
            first, first_place = firsts.setdefault(pair, (grade, place))
            if first != grade:
                source.problem(
                    place,
                    f"{quoted(query.text or query.id)} / {document} is rated {grade:g} here "
                    f"and {first:g} on line {source.line(first_place)}. Keep one.",
                )


def _average(
    source: Source,
    queries: Mapping[tuple[bool, str], Judged],
    votes: Mapping[tuple[bool, str], Mapping[str, Mapping[str, float]]],
) -> None:
    averaged = decided = 0
    for key, documents in votes.items():
        ratings = queries[key].ratings
        for document, by_judge in documents.items():
            if document in ratings:
                decided += 1
            else:
                ratings[document] = fsum(by_judge.values()) / len(by_judge)
                averaged += len(by_judge) > 1
    if decided:
        source.note("final_ratings", f"the final rating is used, not the judges' own, in {count(decided, 'judgment')}.")
    if averaged:
        source.note("judges_averaged", f"several judges' grades are averaged in {count(averaged, 'judgment')}.")
