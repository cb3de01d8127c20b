"""From judgments files, a queries file and inline cases to the cases of a suite."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from rankcheck.errors import InputError
from rankcheck.files import StrPath
from rankcheck.findings import Finding, about_queries
from rankcheck.inputs.in_memory import Readable
from rankcheck.inputs.input_file import InputFile
from rankcheck.inputs.merging import CaseDraft, Reader, merge_rows
from rankcheck.inputs.numbers import Grades
from rankcheck.inputs.options import ReadOptions
from rankcheck.inputs.query_file import QueryFile
from rankcheck.inputs.readers.columns import columns_not_found
from rankcheck.inputs.readers.formats import read_rows
from rankcheck.inputs.readers.queries import read_queries
from rankcheck.inputs.readers.rows import looks_like_an_id, normal_form
from rankcheck.suite.model import Case
from rankcheck.wording import count, quoted, some


class Judgments(list[Case]):
    """Cases, with what was noticed while reading them."""

    findings: list[Finding]
    columns: dict[str, dict[str, str]]  # by file, the column that was taken for each role
    weight_columns: list[str]  # those that look like weights, and are not used
    id_field: str  # what the files key documents by


class CaseMerger:
    """Queries gathered from several places. They are joined by id, or by text where one side has no id."""

    def __init__(self, options: ReadOptions) -> None:
        self.options, self.grades = options, Grades(options.labels)
        self.queries: dict[str, CaseDraft] = {}
        self.findings: list[Finding] = []
        self.problems: list[str] = []
        self.sources: list[InputFile] = []

    @property
    def headers(self) -> list[str]:
        return [name for source in self.sources for name in source.headers]

    def add_judgments(self, file: Readable | InputFile, *, or_queries: bool = False) -> None:
        """`or_queries` takes a file that turns out to hold queries alone."""
        read = read_queries if or_queries and self.options.columns.get("document") == "" else read_rows
        if (queries := self._read(file, read, self.options)) is None:
            return
        source = self.sources[-1]
        if source.holds_judgments:
            self.add(queries, source.path)
        elif or_queries:
            self._join(source, queries)
        else:
            mend = self.options.how_to_name("document", "NAME")
            self.problems.append(
                f"{source.path}: is in no known format of judgments, and seems to hold queries alone. Name it as "
                f'`queries`. A table of judgments needs a header such as "query,doc_id,grade", or {mend}.'
            )

    def add_queries(self, file: Readable | InputFile) -> None:
        """After the judgments and the inline cases."""
        queries = self._read(file, read_queries, replace(self.options, judged_ids=self.queries.keys()))
        if queries is not None and not self.problems:
            self._join(self.sources[-1], queries)

    def _join(self, source: InputFile, listed: list[CaseDraft]) -> None:
        file = QueryFile(source, listed)
        self.queries = {query.key: query for query in file.join(list(self.queries.values()))}
        self.problems += source.problems
        self.findings += file.findings

    def _read(self, file: Readable | InputFile, read: Reader, options: ReadOptions) -> list[CaseDraft] | None:
        try:
            source = file if isinstance(file, InputFile) else InputFile(file)
            source.options = options
            self.sources.append(source)
            queries = merge_rows(source, read, self.grades)
            if not queries and not (self.queries and read is read_rows):
                raise source.refusal(None, "holds no queries. Check that it is the right file.")
        except InputError as error:
            self.problems += error.problems
            return None
        self.findings += source.findings
        return queries

    def add(self, queries: Iterable[CaseDraft], origin: StrPath) -> None:
        """Their grades and weights override those that are already here."""
        by_text: dict[str, list[CaseDraft]] = defaultdict(list)
        for known in self.queries.values():
            by_text[normal_form(known.text)].append(known)
        overridden = []
        for query in queries:
            same_text = by_text.get(normal_form(query.text), []) if by_text and query.text else []
            earlier = self._match(query, same_text, origin)
            if earlier is None:
                self.queries[query.key] = query
                continue
            changed = [id_ for id_, grade in query.ratings.items() if earlier.ratings.get(id_, grade) != grade]
            overridden += [earlier.key] * len(changed)
            earlier.ratings.update(query.ratings)
            earlier.own.update(query.own)
            earlier.weight = earlier.weight if query.weight is None else query.weight
            earlier.learn(query)
        if overridden:
            ids = list(dict.fromkeys(overridden))
            message = f"{origin}: overrides {count(len(overridden), 'earlier grade')}, for {some(ids)}."
            self.findings.append(Finding(code="grades_overridden", message=message, queries=ids))

    def _match(self, query: CaseDraft, same_text: list[CaseDraft], origin: StrPath) -> CaseDraft | None:
        alike = [other for other in same_text if other.fits(query.context)]
        if query.id is None:
            if len(alike) > 1 or (alike and query.shares_text and not alike[0].context):
                ids = some([other.key for other in (alike if len(alike) > 1 else [*alike, query])])
                self.problems.append(f"{origin}: {quoted(query.text)} is the text of queries {ids}. Give its id.")
            if alike:
                return alike[0]
            query.shares_text |= bool(same_text)
        if known := self.queries.get(query.key):
            if known.contradicts(query.text):
                self.problems.append(
                    f"{origin}: query {quoted(query.key)} is {quoted(query.text)} here and {quoted(known.text)} "
                    "in another file. Give each query its own id."
                )
            return known
        unnamed = [other for other in alike if other.id is None and not (other.context and query.is_from_sheet)]
        if len(unnamed) != 1:
            return None
        known = self.queries.pop(unnamed[0].key)
        known.id = query.id
        self.queries[known.key] = known
        return known

    def cases(self) -> Judgments:
        slips = columns_not_found(self.options, self.headers) if self.headers or not self.problems else []
        if problems := [*slips, *self.problems]:
            raise InputError(*problems)
        self._unify_tags()
        self._take_ids_as_texts()
        offered = self._note_weight_columns()
        self._fill_weights()
        cases = Judgments(TypeAdapter(list[Case]).validate_python(map(_fields, self.queries.values())))
        cases.findings, cases.weight_columns = self.findings, offered
        cases.columns = {str(source.path): source.roles for source in self.sources}
        cases.id_field = next((source.id_field for source in self.sources[::-1] if source.id_field != "_id"), "_id")
        return cases

    def _unify_tags(self) -> None:
        """A rule for "kitchen" must not miss the query on which someone typed "Kitchen"."""
        uses = Counter(tag for query in self.queries.values() for tag in query.tags)
        alike = {tag: normal_form(tag).casefold() for tag in uses}
        usual = {alike[tag]: normal_form(tag) for tag, _ in reversed(uses.most_common())}
        for query in self.queries.values() if set(usual.values()) != uses.keys() else ():
            query.tags = list(dict.fromkeys(usual[alike[tag]] for tag in query.tags))

    def _take_ids_as_texts(self) -> None:
        """The keys of `{"desk lamp": {...}}` are texts, and those of `{"q1": {...}}` are not."""
        keyed = [query for query in self.queries.values() if query.id_may_be_text]
        if 2 * sum(1 for query in keyed if looks_like_an_id(query.key)) < len(keyed):
            textless = [query for query in keyed if not (query.text or query.params or query.own.get("params"))]
            for query in textless:
                query.text = query.id
            for source in self.sources if textless else ():
                source.roles |= {"query": "the keys"} if source.ids_may_be_texts else {}

    def _note_weight_columns(self) -> list[str]:
        offered = [(source, name) for source in self.sources for name in source.weight_columns]
        if self.options.weight is not None:
            return []
        for source, name in offered[:1]:
            message = (
                f"{source.path}: {quoted(name)} looks like each query's weight, and is not used. "
                f"To weigh queries by it, give {self.options.how_to_name('weight', name)}."
            )
            self.findings.append(Finding(code="weight_ignored", message=message))
        return [name for _, name in offered]

    def _fill_weights(self) -> None:
        """Beside shares of traffic, a query that counted 1 would outweigh all the others together."""
        weights = [query.weight for query in self.queries.values() if query.weight]
        if weights:
            least = min(1.0, *weights)
            lacking = [one for one in self.queries.values() if one.weight is None and "weight" not in one.own]
            for query in lacking:
                query.weight = least
            ids = [query.key for query in lacking]
            self.findings += about_queries("weight_missing", ids, f"without a weight, counted as {least:g}")


def _fields(query: CaseDraft) -> dict[str, Any]:
    """What is empty is left out: its default needs no check."""
    fields: dict[str, Any] = {"id": query.key, "query": query.text, "ratings": query.ratings, "weight": query.weight}
    if query.tags:
        fields["tags"] = query.tags
    if query.params or query.own:
        fields |= {**query.own, "params": query.params | query.own.get("params", {})}
    return fields
