"""From a suite file, a plain `_rank_eval` body or the arguments of `Suite(...)` to a suite."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from rankcheck.files import StrPath
from rankcheck.inputs.in_memory import Readable, readable, readables
from rankcheck.inputs.input_file import InputFile
from rankcheck.inputs.options import ReadOptions
from rankcheck.inputs.plain_body import body_fields, is_plain_body
from rankcheck.inputs.search_files import request_from, template_from
from rankcheck.inputs.suite_cases import read_suite_cases, search_of
from rankcheck.inputs.suite_file import CaseKeys, SuiteFile
from rankcheck.memory import collecting_rarely
from rankcheck.scoring.metrics import Metric
from rankcheck.suite.model import CASE_SOURCES, Case, QuerySet, Suite
from rankcheck.suite.placeholders import check_placeholders
from rankcheck.suite.search import SearchSettings
from rankcheck.wording import quoted

__all__ = ["fields_from_arguments", "is_suite_file", "load_suite", "request_from", "template_from"]

_CONNECTION_KEY = re.compile(
    r"(?:es|elastic|elasticsearch|opensearch)?_?(?:urls?|hosts?|port|endpoint|cluster|connection|cloud_?id|user|"
    r"username|password|api_?key|token|secret|auth|basic_auth|http_auth|headers|ca_file|ca_certs)|elasticsearch"
)
_SUITE_KEYS = {"index", "judgments", "queries", "cases", "request", "template"}


def load_suite(path: StrPath, *, index: str | None = None, metrics: Sequence[str] | None = None) -> Suite:
    return suite_from(InputFile(path), index=index, metrics=metrics)


@collecting_rarely()
def suite_from(source: InputFile, *, index: str | None = None, metrics: Sequence[str] | None = None) -> Suite:
    fields = _fields(source, metrics)
    if index is not None:
        fields["index"] = index
    elif not fields["index"] and _has_search(fields):
        raise source.refusal(None, "names no single index to search. Give `index=`, or add `index:` to a suite.")
    suite = source.validated(Suite, fields)
    for problem in check_placeholders(suite, suite.cases):
        source.problem(None, problem)
    source.check()
    return suite


def _has_search(fields: Mapping[str, object]) -> bool:
    """A suite without one may be meant for an application's own search function, which needs no index."""
    return bool(fields.get("request") or fields.get("template") or fields.get("verbatim"))


def query_set_from(source: InputFile) -> QuerySet:
    """What a suite measures by. It need not say where or how to search."""
    fields = _fields(source, None)
    return source.validated(QuerySet, {key: fields[key] for key in fields.keys() & QuerySet.model_fields.keys()})


def is_suite_file(source: InputFile) -> bool:
    """As opposed to a plain `_rank_eval` body, or to judgments or queries under a key of the same name."""
    if not (source.is_structured and isinstance(source.document, dict)) or is_plain_body(source):
        return False
    document = source.document
    if any(_holds_records(document.get(key)) for key in ("judgments", "queries", "topics", "query_groups")):
        return False
    return isinstance(document.get("queries"), str) or bool(document.keys() & (_SUITE_KEYS - {"queries"}))


def _holds_records(value: object) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(isinstance(item, dict) for item in value))


def _fields(source: InputFile, metrics: Sequence[str] | None) -> dict[str, Any]:
    if is_plain_body(source):
        fields = body_fields(source)
    elif source.is_structured and isinstance(source.document, dict) and source.document.keys() & _SUITE_KEYS:
        fields = _suite_file_fields(source)
    else:
        raise source.refusal(None, "is not a suite. To make one from judgments or queries, use `rankcheck init`.")
    fields["name"] = fields.get("name") or Path(str(source.path).removesuffix(".gz")).stem
    if metrics:
        fields["metrics"] = [str(Metric.parse(name)) for name in ([metrics] if isinstance(metrics, str) else metrics)]
    return fields


def _suite_file_fields(source: InputFile) -> dict[str, Any]:
    document = {}
    for key, value in source.document.items():
        if _CONNECTION_KEY.fullmatch(key.lower()):
            source.problem(
                (key,),
                f"{quoted(key)} is a connection setting, and a suite is made to be shared. "
                "Remove it, and give the address and the secrets in the ELASTICSEARCH_* environment variables.",
            )
        elif value is not None:
            document[key] = value
    file = source.validated(SuiteFile, document)
    if not (file.judgments or file.queries or file.cases):
        raise source.refusal(None, "has no `judgments`, `queries` or `cases`. Add one of them.")
    fields = {key: value for key, value in file if key in Suite.model_fields and key not in ("request", "template")}
    fields |= search_of(source, file, ())
    judgments = [source.beside(name) for name in file.judgments]
    return fields | _case_fields(source, fields, file, judgments, _queries_of(source, file.queries), "suite")


def _queries_of(source: InputFile, written: str | list[str] | None) -> Readable | None:
    if isinstance(written, str):
        return source.beside(written)
    for text in written or ():
        if re.fullmatch(r"\S+\.(?:txt|csv|tsv|jsonl?|xlsx|gz)", text):
            source.problem(("queries",), f"queries: a list holds the queries themselves. Name one file, as {text}.")
    return readable(written, "queries") if written else None


def fields_from_arguments(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a suite whose arguments name judgments or queries. Paths are relative to the working folder."""
    fields = {key: value for key, value in arguments.items() if key not in CASE_SOURCES}
    for key, read in (("request", request_from), ("template", template_from)):
        if fields.get(key) is not None:
            fields[key] = read(fields[key])
    written = {key: arguments[key] for key in ("labels", "columns", "weight") if arguments.get(key) is not None}
    keys = CaseKeys.model_validate({**written, "cases": list(map(_as_written, arguments.get("cases", ())))})
    judgments = readables(arguments.get("judgments"), "judgments")
    queries = None if arguments.get("queries") is None else readable(arguments["queries"], "queries")
    source = InputFile("Suite()", b"")
    source.named_files += [Path(file) for file in (*judgments, queries) if isinstance(file, str | os.PathLike)]
    return fields | _case_fields(source, fields, keys, judgments, queries, "library")


def _as_written(case: object) -> object:
    """A case whose id is just its text joins the files by that text."""
    return {**dict(case), "id": None if case.id == case.query else case.id} if isinstance(case, Case) else case


def _case_fields(
    source: InputFile,
    fields: Mapping[str, Any],
    keys: CaseKeys,
    judgments: Sequence[Readable],
    queries: Readable | None,
    given_in: Literal["suite", "library"],
) -> dict[str, Any]:
    search = SearchSettings.model_construct(**{key: fields[key] for key in fields.keys() & SearchSettings.model_fields})
    options = ReadOptions(
        labels=keys.labels,
        columns=keys.columns,
        weight=keys.weight,
        placeholders=search.placeholder_names,
        given_in=given_in,
    )
    cases, unused_params = read_suite_cases(source, judgments, queries, keys.cases, search, options)
    source.columns_read = cases.columns
    read_from = {
        "judgments": list(map(_absolute, judgments)),
        "queries": queries and _absolute(queries),
        "cases": [{**dict(case), **search_of(source, case, ())} for case in keys.cases],
        **keys.model_dump(include={"labels", "columns", "weight"}),
    }
    files = list(dict.fromkeys(source.named_files))
    return {
        "cases": cases,
        "findings": cases.findings,
        "files": files,
        "read_from": read_from,
        "unused_params": unused_params,
    }


def _absolute(file: Readable) -> Readable:
    return Path(file).absolute() if isinstance(file, str | os.PathLike) else file
