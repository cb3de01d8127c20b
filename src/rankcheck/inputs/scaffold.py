"""A first suite file, written from judgments or queries, and either an index's fields or a search body."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from rankcheck.errors import InputError
from rankcheck.files import write_atomically
from rankcheck.inputs.first_search import lines_for_index, lines_for_request, yaml_scalar
from rankcheck.inputs.input_file import InputFile
from rankcheck.inputs.judgments import Judgments, read_cases
from rankcheck.inputs.loading import suite_from
from rankcheck.inputs.options import ReadOptions
from rankcheck.runs.target import Target
from rankcheck.suite.model import Suite
from rankcheck.wording import some

SCHEMA = "suite.schema.json"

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


class Scaffold:
    def __init__(self, path: Path, file: Path, queries: Path | None, options: ReadOptions, *, overwrite: bool) -> None:
        """`file` holds judgments, or queries alone."""
        if path.suffix.lower() not in (".yaml", ".yml"):
            raise InputError(f"{path}: the suite is written as YAML. Give it the suffix .yaml.")
        if path.exists() and not overwrite:
            raise InputError(f"{path}: exists already. Choose another name with -o, or give --force.")
        self.path, self.file, self.queries, self.options = path, file, queries, options
        self.cases = self._read_with_labels()
        self._keep(file)
        if queries is None and not any(case.query or case.params for case in self.cases):
            self._read_with_queries_nearby()
        if named := [name for name in self.cases.weight_columns if name.lower() == "weight"]:
            self.options = replace(self.options, weight=named[0])
            self.cases = self._read(self.queries, self.options)
        self.search: list[str] = []

    def _keep(self, given: Path) -> None:
        if self.path.exists() and self.path.samefile(given):
            raise InputError(f"{self.path}: is also an input, and would be destroyed. Choose another name with -o.")

    def _read(self, queries: Path | None, options: ReadOptions) -> Judgments:
        source = InputFile(self.file)
        cases = read_cases([source], queries, options)
        self.holds_judgments = source.holds_judgments
        return cases

    def _read_with_labels(self) -> Judgments:
        """Word grades that are not given are tried against the usual scales."""
        given, errors = self.options, []
        for labels in [given.labels] if given.labels else _USUAL_LABELS:
            self.options = replace(given, labels=labels)
            try:
                return self._read(self.queries, self.options)
            except InputError as error:
                errors.append(error)
                if "`labels`" not in str(errors[0]):
                    raise
        advice = "Give each word grade its number, as in --label Exact=2."
        raise InputError(*min(errors, key=lambda error: str(error).count("the grade")).problems[:20], advice)

    def _read_with_queries_nearby(self) -> None:
        for name in _QUERIES_NEARBY:
            with suppress(InputError):
                if (path := self.file.parent / name).is_file():
                    self.cases, self.queries = self._read(path, self.options), path
                    return
        raise InputError(f"{self.file}: has query ids but no query texts. Name their file with --queries.")

    def use_request(self, file: Path) -> None:
        self.search = lines_for_request(file, self._relative(file))
        self._keep(file)

    def use_index(self, fields: Mapping[str, set[str]], target: Target) -> None:
        self.search = lines_for_index(fields, target)
        if self.cases.id_field != "_id" and self.cases.id_field in fields:
            comment = "# The judgments' document ids are in this field."
            self.search += ["", comment, f"id_field: {yaml_scalar(self.cases.id_field)}"]

    def write(self, index: str, *, schema: bool = False) -> Suite:
        """Only a suite that loads is written."""
        lines = [
            *([f"# yaml-language-server: $schema={SCHEMA}"] if schema else []),
            "# A rankcheck suite. Paths are relative to this file.",
            f"name: {yaml_scalar(index)}",
            f"index: {yaml_scalar(index)}",
        ]
        for part in (self._file_lines(), self.search, self._measure_lines()):
            lines += ["", *part]
        data = "\n".join([*lines, ""]).encode()
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)  # relative paths lead through it
        except OSError as error:
            raise InputError(f"{self.path}: cannot be written: {error.strerror}. Choose another place.") from None
        source = InputFile(self.path, data)
        suite = suite_from(source)
        self.cases.columns = source.columns_read  # the search may have made parameters of some
        write_atomically(self.path, data)
        if schema:
            write_atomically(self.path.with_name(SCHEMA), files("rankcheck").joinpath(SCHEMA).read_bytes())
        return suite

    def _file_lines(self) -> list[str]:
        options = self.options
        lines = ["# Add each filled-in sheet from `rankcheck unrated`. A later file overrides an earlier one."]
        if self.holds_judgments:
            lines += ["judgments:", f"  - {self._relative(self.file)}"]
            lines += [f"queries: {self._relative(self.queries)}"] if self.queries else []
        else:
            lines = [f"queries: {self._relative(self.file)}", *lines, "# judgments: [round-1.csv]"]
        if options.labels:
            pairs = ", ".join(f"{yaml_scalar(word)}: {grade:g}" for word, grade in options.labels.items())
            lines += ["# The number for each word grade. Check that they suit you.", f"labels: {{{pairs}}}"]
        if options.columns:
            pairs = ", ".join(f"{role}: {yaml_scalar(name)}" for role, name in options.columns.items())
            lines += ["# Which column is which.", f"columns: {{{pairs}}}"]
        if options.weight:
            lines += ["# Each query counts as much as this column says.", f"weight: {yaml_scalar(options.weight)}"]
        elif offered := self.cases.weight_columns:
            lines += ["# To let frequent queries count more, use this line.", f"# weight: {yaml_scalar(offered[0])}"]
        return lines

    def _measure_lines(self) -> list[str]:
        metrics = ["# The first is the headline.", "metrics: [mrr@10, ndcg@10, recall@10]"]
        grades = sorted({grade for case in self.cases for grade in case.ratings.values()})
        if not grades:
            comment = "# Until there are judgments, a comparison fails if too many of the hits change."
            return [*metrics, "", comment, "# gate:", "#   min_overlap: 0.9", "#   max_first_hit_changed: 0.2"]
        used = some([f"{grade:g}" for grade in grades], 8) if len(grades) <= 8 else f"{grades[0]:g} to {grades[-1]:g}"
        return [
            *metrics,
            f"# The lowest grade that counts as relevant. The judgments use {used}.",
            f"relevant_rating_threshold: {grades[-1] / 2 if 0 < grades[-1] < 1 else 1:g}",
            "",
            "# What fails a run: a fall against a baseline, or a score below a floor.",
            "# gate:",
            "#   max_drop: 0.02",
            "#   at_least: {mrr@10: 0.6}",
        ]

    def _relative(self, file: Path) -> str:
        path = os.path.relpath(file.parent.resolve() / file.name, self.path.parent.resolve())
        return yaml_scalar(Path(path).as_posix())
