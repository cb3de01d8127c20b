"""A first suite file, written from judgments and either an index's fields or a search body."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from rankcheck.errors import InputError
from rankcheck.files import read_text, write_atomically
from rankcheck.suite.fields import TEXT_TYPES
from rankcheck.suite.judgments import Judgments, read_judgments
from rankcheck.suite.loading import read_request, suite_from
from rankcheck.suite.model import Suite
from rankcheck.suite.placeholders import is_plain, placeholders, ranking_part
from rankcheck.suite.source import Source
from rankcheck.wording import quoted, some

SCHEMA = "suite.schema.json"

_TITLES = ("title", "name", "product_name", "product_title", "headline", "subject")
_MAX_FIELDS = 30
# Where BEIR, WANDS and MS MARCO keep the texts, seen from their judgments.
_QUERIES_NEARBY = ("queries.jsonl", "../queries.jsonl", "query.csv", "queries.tsv", "queries.csv")
_USUAL_LABELS: tuple[dict[str, float], ...] = (
    {},
    {"Exact": 2, "Partial": 1, "Irrelevant": 0},
    {"Exact": 3, "Substitute": 2, "Complement": 1, "Irrelevant": 0},
    {"E": 3, "S": 2, "C": 1, "I": 0},
    {"Relevant": 1, "Irrelevant": 0, "Not relevant": 0},
    {"Yes": 1, "No": 0},
    {"True": 1, "False": 0},
)


class Starter:
    def __init__(
        self, path: Path, judgments: Path, *, queries: Path | None, labels: Mapping[str, float], overwrite: bool
    ) -> None:
        if path.suffix.lower() not in (".yaml", ".yml"):
            raise InputError(f"{path}: the suite is written as YAML. Give it the suffix .yaml.")
        if path.exists() and not overwrite:
            raise InputError(f"{path}: exists already. Choose another name with -o, or give --force.")
        self.path, self.judgments, self.queries = path, judgments, queries
        self.labels, self.cases = self._read(labels)
        self._keep(judgments)
        if queries is None and not any(case.query or case.params for case in self.cases):
            self.queries = self._queries_nearby()
        self.search: list[str] = []

    def _keep(self, given: Path) -> None:
        if self.path.exists() and self.path.samefile(given):
            raise InputError(f"{self.path}: is also an input, and would be destroyed. Choose another name with -o.")

    def _read(self, labels: Mapping[str, float]) -> tuple[Mapping[str, float], Judgments]:
        errors = []
        for choice in [labels] if labels else _USUAL_LABELS:
            try:
                return choice, read_judgments(self.judgments, queries=self.queries, labels=choice)
            except InputError as error:
                errors.append(error)
                if "`labels`" not in str(errors[0]):
                    raise
        advice = "Give each word grade its number, as in --label Exact=2."
        raise InputError(*min(errors, key=lambda error: str(error).count("the grade")).problems[:20], advice)

    def _queries_nearby(self) -> Path:
        for name in _QUERIES_NEARBY:
            with suppress(InputError):
                if (path := self.judgments.parent / name).is_file():
                    read_judgments(self.judgments, queries=path, labels=self.labels)
                    return path
        raise InputError(f"{self.judgments}: has query ids but no query texts. Name their file with --queries.")

    def use_request(self, file: Path) -> None:
        text = read_text(file)
        self._keep(file)
        if "{{" not in text:
            raise InputError(f"{file}: has no placeholder. Write {{{{query}}}} where the query's text belongs.")
        key = "template"
        try:
            body = ranking_part(read_request(file))
            key = "request" if is_plain(body) and placeholders(body) else key
        except InputError:
            if not re.search(r'(?<!")\{\{', text):  # only a bare tag excuses it from being JSON
                raise
        self.search = ["# Your search body. {{query}} stands for each query's text.", f"{key}: {self._relative(file)}"]

    def use_fields(self, fields: Mapping[str, set[str]], index: str) -> None:
        # A plain query cannot reach into nested objects, and a text field's sub-fields would count it again.
        closed = tuple(f"{name}." for name, types in fields.items() if types & {"nested", *TEXT_TYPES})
        reachable = {name: types for name, types in fields.items() if not name.startswith(("_", *closed))}
        texts = [name for name, types in reachable.items() if types & TEXT_TYPES]
        if not texts:
            raise InputError(
                f"Index {quoted(index)} has no text field to search. Give your search body with --request."
            )
        texts.sort(key=lambda name: (name.lower() not in _TITLES, name))
        owner = texts[0].rpartition(".")[0]
        shown = owner if fields.get(owner, {"object"}) != {"object"} else texts[0]
        left_out = f"  # the first {_MAX_FIELDS} of {len(texts)}" if len(texts) > _MAX_FIELDS else ""
        self.search = [
            "# A first guess, over the index's text fields. Replace it with the body that your application sends:",
            "# the scores describe this request. {{query}} stands for each query's text.",
            "request:",
            "  query:",
            "    multi_match:",
            '      query: "{{query}}"',
            f"      fields: [{', '.join(map(_scalar, texts[:_MAX_FIELDS]))}]{left_out}",
            "",
            "# Shown beside each hit in reports and judging sheets.",
            f"summary_fields: [{_scalar(shown)}]",
        ]
        if self.cases.id_field != "_id" and self.cases.id_field in fields:
            self.search += [
                "",
                "# The judgments' document ids are in this field.",
                f"id_field: {_scalar(self.cases.id_field)}",
            ]

    def write(self, index: str, *, schema: bool = False) -> Suite:
        """Only a suite that loads is written."""
        head = [f"# yaml-language-server: $schema={SCHEMA}"] if schema else []
        data = "\n".join([*head, *self._lines(index), ""]).encode()
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)  # relative paths lead through it
        except OSError as error:
            raise InputError(f"{self.path}: cannot be written: {error.strerror}. Choose another place.") from None
        suite = suite_from(Source(self.path, data))
        write_atomically(self.path, data)
        if schema:
            write_atomically(self.path.with_name(SCHEMA), files("rankcheck").joinpath(SCHEMA).read_bytes())
        return suite

    def _lines(self, index: str) -> list[str]:
        grades = sorted({grade for case in self.cases for grade in case.ratings.values()}) or [1.0]
        lines = [
            "# A rankcheck suite. Paths are relative to this file.",
            f"name: {_scalar(index)}",
            f"index: {_scalar(index)}",
            "",
            "# Add each filled-in sheet from `rankcheck unrated`. A later file overrides an earlier one.",
            "judgments:",
            f"  - {self._relative(self.judgments)}",
        ]
        if self.queries:
            lines.append(f"queries: {self._relative(self.queries)}")
        if self.labels:
            pairs = ", ".join(f"{_scalar(word)}: {grade:g}" for word, grade in self.labels.items())
            lines += ["# The number for each word grade. Check that they suit you.", f"labels: {{{pairs}}}"]
        return [
            *lines,
            "",
            *self.search,
            "",
            "# The first is the headline.",
            "metrics: [mrr@10, ndcg@10, recall@10]",
            f"# The lowest grade that counts as relevant. The judgments use {some([f'{g:g}' for g in grades], 8)}.",
            f"relevant_rating_threshold: {grades[-1] / 2 if 0 < grades[-1] < 1 else 1:g}",
            "",
            "# What fails a run: a fall against a baseline, or a score below a floor.",
            "# gate:",
            "#   max_drop: 0.02",
            "#   at_least: {mrr@10: 0.6}",
        ]

    def _relative(self, file: Path) -> str:
        return _scalar(Path(os.path.relpath(file.parent.resolve() / file.name, self.path.parent.resolve())).as_posix())


def _scalar(text: str) -> str:
    """Quoted unless any YAML reader would take it for text."""
    is_safe = re.fullmatch(r"(?:[A-Za-z_]|\.\./)[\w./-]*", text) and not re.fullmatch(
        "y|n|yes|no|on|off|true|false|null", text.lower()
    )
    return text if is_safe else json.dumps(text, ensure_ascii=False)
