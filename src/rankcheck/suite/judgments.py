"""From judgments files, a queries file and inline cases to the cases of a suite."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import TypeAdapter

from rankcheck.errors import InputError
from rankcheck.files import StrPath
from rankcheck.findings import Finding
from rankcheck.suite.merging import Grades, Judged, Reader, merge_rows
from rankcheck.suite.model import Case
from rankcheck.suite.readers.formats import read_rows
from rankcheck.suite.readers.queries import read_queries
from rankcheck.suite.source import Source
from rankcheck.wording import count, quoted, some


class Judgments(list[Case]):
    """Cases, and in `findings` what was noticed while reading them. `id_field` is what the files key documents by."""

    findings: list[Finding]
    id_field: str


def read_judgments(
    files: StrPath | Sequence[StrPath],
    *,
    queries: StrPath | None = None,
    labels: Mapping[str, float | None] | None = None,
) -> Judgments:
    """The cases of one judgments file or several, in any known format. A later file overrides an earlier one.

    `queries` names a file with their texts, and `labels` gives word grades their numbers.
    """
    collection = Collection(labels or {})
    for path in [files] if isinstance(files, str | os.PathLike) else files:
        collection.add_file(path)
    if queries is not None:
        collection.add_texts(queries)
    return collection.cases()


class Collection:
    """Queries gathered from several places. They are joined by id, or by text where one side has no id."""

    def __init__(self, labels: Mapping[str, float | None]) -> None:
        self.queries: dict[str, Judged] = {}
        self.findings: list[Finding] = []
        self.problems: list[str] = []
        self.id_field = "_id"
        self._grades = Grades(labels)

    def add_file(self, file: StrPath | Source) -> None:
        if (queries := self._read(file, read_rows)) is not None:
            self.add(queries, file.path if isinstance(file, Source) else file)

    def _read(self, file: StrPath | Source, read: Reader) -> list[Judged] | None:
        try:
            source = file if isinstance(file, Source) else Source(file)
            queries = merge_rows(source, read, self._grades)
            if not queries and not (self.queries and read is read_rows):
                raise source.refusal(None, "holds no queries. Check that it is the right file.")
        except InputError as error:
            self.problems += error.problems
            return None
        self.findings += source.findings
        self.id_field = self.id_field if source.id_field == "_id" else source.id_field
        return queries

    def add(self, queries: Iterable[Judged], origin: StrPath) -> None:
        """Their grades override those that are already here."""
        by_text: dict[str | None, list[Judged]] = defaultdict(list)
        for known in self.queries.values():
            by_text[known.text].append(known)
        overridden = []
        for query in queries:
            earlier = self._match(query, by_text, origin)
            if earlier is None:
                self.queries[query.key] = query
                continue
            changed = [id_ for id_, grade in query.ratings.items() if earlier.ratings.get(id_, grade) != grade]
            overridden += [earlier.key] * len(changed)
            earlier.ratings.update(query.ratings)
            earlier.own.update(query.own)
            earlier.learn(query.text, query.tags, query.params)
        if overridden:
            ids = list(dict.fromkeys(overridden))
            message = f"{origin}: overrides {count(len(overridden), 'earlier grade')}, for {some(ids)}."
            self.findings.append(Finding(code="grades_overridden", message=message, queries=ids))

    def _match(self, query: Judged, by_text: Mapping[str | None, list[Judged]], origin: StrPath) -> Judged | None:
        alike = by_text.get(query.text, []) if query.text else []
        if query.id is None and len(alike) > 1:
            ids = some([other.key for other in alike])
            self.problems.append(f"{origin}: {quoted(query.text)} is the text of queries {ids}. Give its id.")
        if query.id is None and alike:
            return alike[0]
        if known := self.queries.get(query.key):
            if known.contradicts(query.text):
                self.problems.append(
                    f"{origin}: query {quoted(query.key)} is {quoted(query.text)} here and {quoted(known.text)} "
                    "in another file. Give each query its own id."
                )
            return known
        if known := next((other for other in alike if other.id is None), None):
            del self.queries[known.key]
            known.id = query.id
            self.queries[known.key] = known
        return known

    def add_texts(self, path: StrPath) -> None:
        """A queries file may hold other splits too, so it adds no query."""
        texts = self._read(path, read_queries)
        if texts is None or self.problems:
            return
        by_id, by_text = {query.key: query for query in texts}, {query.text: query for query in texts}
        lost, needy = [], sum(query.text is None and not query.own for query in self.queries.values())
        joined = 0
        for query in self.queries.values():
            found = (by_text.get(query.text) if query.id is None else None) or by_id.get(query.key)
            if found is None:
                lost += [query.key] if query.text is None and not query.own else []
                continue
            joined += 1
            if query.id is not None and query.contradicts(found.text):
                self.problems.append(
                    f"{path}: query {quoted(query.key)} is {quoted(found.text)} here and {quoted(query.text)} "
                    "in the judgments. Check that the files belong together."
                )
            query.text = query.text if query.id else found.text or query.text
            query.learn(found.text, found.tags, found.params)
        if not joined or 2 * len(lost) > needy:
            self.problems.append(
                f"{path}: has only {joined:,} of {count(len(self.queries), 'judged query')}. It has ids such as "
                f"{some(list(by_id)[:3])}, and the judgments {some((lost or list(self.queries))[:3])}. "
                "Check that the files belong together."
            )
        elif lost:
            message = f"{path}: lacks {count(len(lost), 'judged query')}, left out of the suite: {some(lost)}."
            self.findings.append(Finding(code="queries_not_joined", message=message, queries=lost))
            for id_ in lost:
                del self.queries[id_]

    def _unify_tags(self) -> None:
        """A rule for "kitchen" must not miss the query on which someone typed "Kitchen"."""
        uses = Counter(tag for query in self.queries.values() for tag in query.tags)
        usual = {tag.casefold(): tag for tag, _ in reversed(uses.most_common())}
        for query in self.queries.values() if len(usual) < len(uses) else ():
            query.tags = list(dict.fromkeys(usual[tag.casefold()] for tag in query.tags))

    def cases(self) -> Judgments:
        if self.problems:
            raise InputError(*self.problems)
        self._unify_tags()
        cases = Judgments(TypeAdapter(list[Case]).validate_python(map(_fields, self.queries.values())))
        cases.findings, cases.id_field = self.findings, self.id_field
        return cases


def _fields(query: Judged) -> dict[str, Any]:
    known = {"id": query.key, "query": query.text, "ratings": query.ratings, "tags": query.tags}
    return {**known, **query.own, "params": query.params | query.own.get("params", {})}
