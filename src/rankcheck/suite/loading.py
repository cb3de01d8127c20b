"""From a suite file, or a plain `_rank_eval` body, to a suite."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from rankcheck.api.mustache import template_text
from rankcheck.errors import InputError
from rankcheck.files import StrPath, read_text
from rankcheck.scoring.metrics import Metric
from rankcheck.suite.documents import read_document
from rankcheck.suite.judgments import Collection
from rankcheck.suite.layout import InlineCase, SuiteFile
from rankcheck.suite.merging import Grades, Judged
from rankcheck.suite.model import SearchTemplate, Suite, Yardstick
from rankcheck.suite.placeholders import check_placeholders, placeholders
from rankcheck.suite.plain_body import body_fields, is_plain_body
from rankcheck.suite.readers.rows import spelling
from rankcheck.suite.source import Source
from rankcheck.wording import quoted

_CONNECTION_KEY = re.compile(
    r"(?:es|elastic|elasticsearch|opensearch)?_?(?:urls?|hosts?|port|endpoint|cluster|connection|cloud_?id|user|"
    r"username|password|api_?key|token|secret|auth|basic_auth|http_auth|headers|ca_file|ca_certs)|elasticsearch"
)
_FILE_KEYS = {"editor_schema", "judgments", "queries", "labels"}
_SUITE_KEYS = {"index", "judgments", "cases", "request", "template", "requests"}

Keys = tuple[str | int, ...]


def load_suite(path: StrPath, *, index: str | None = None, metrics: Sequence[str] | None = None) -> Suite:
    return suite_from(Source(path), index=index, metrics=metrics)


def suite_from(source: Source, *, index: str | None = None, metrics: Sequence[str] | None = None) -> Suite:
    fields = _fields(source, metrics)
    if index is not None:
        fields["index"] = index
    elif not fields["index"]:
        raise source.refusal(None, "names no single index to search. Give --index, or add `index:` to a suite.")
    suite = source.validated(Suite, fields)
    for problem in check_placeholders(suite):
        source.problem(None, problem)
    source.check()
    return suite


def yardstick_from(source: Source) -> Yardstick:
    """What a suite measures by. It need not say where or how to search."""
    fields = _fields(source, None)
    return source.validated(Yardstick, {key: fields[key] for key in fields.keys() & Yardstick.model_fields.keys()})


def is_suite_file(source: Source) -> bool:
    """As opposed to a judgments file or a plain `_rank_eval` body."""
    if not (source.is_structured and isinstance(source.document, dict)) or is_plain_body(source):
        return False
    holds_rre = any(isinstance(source.document.get(key), list) for key in ("queries", "topics", "query_groups"))
    return not holds_rre and bool(source.document.keys() & {"index", "judgments", "cases", "request"})


def _fields(source: Source, metrics: Sequence[str] | None) -> dict[str, Any]:
    if not (source.is_structured and isinstance(source.document, dict) and source.document.keys() & _SUITE_KEYS):
        raise source.refusal(None, "is not a suite. To make one from a judgments file, use `rankcheck init`.")
    fields = body_fields(source) if is_plain_body(source) else _suite_file_fields(source)
    fields["name"] = fields.get("name") or Path(str(source.path).removesuffix(".gz")).stem
    if metrics:
        fields["metrics"] = [str(Metric.parse(name)) for name in ([metrics] if isinstance(metrics, str) else metrics)]
    return fields


def _suite_file_fields(source: Source) -> dict[str, Any]:
    document = {}
    for key, value in source.document.items():
        if _CONNECTION_KEY.fullmatch(key.lower()):
            source.problem(
                (key,),
                f"{quoted(key)} is a connection setting, and a suite is made to be shared. "
                "Remove it, and use --url and the ELASTICSEARCH_* environment variables.",
            )
        elif value is not None:
            document[key] = value
    file = source.validated(SuiteFile, document)
    if not (file.judgments or file.cases):
        source.problem(None, "has neither `judgments` nor `cases`. Add one of them.")
    fields = {key: value for key, value in file if key not in _FILE_KEYS}
    fields |= {"index": ",".join(file.index), **_search(source, file, ())}
    collection = Collection(file.labels)
    for name in file.judgments:
        collection.add_file(source.beside(name))
    collection.add(_inline_cases(source, file), source.path)
    if file.queries:
        collection.add_texts(source.beside(file.queries))
    collection.problems[:0] = source.problems
    _drop_unused_params(collection, fields)
    if collection.id_field != "_id" and not file.id_field:
        name = collection.id_field
        source.note("id_field", f"the judgments key documents by {quoted(name)}. Unless it equals _id, set `id_field`.")
    findings = [*collection.findings, *source.findings]
    return fields | {"cases": collection.cases(), "findings": findings, "files": source.named_files}


def _inline_cases(source: Source, file: SuiteFile) -> list[Judged]:
    grades = Grades(file.labels)
    cases: dict[str, Judged] = {}
    for position, case in enumerate(file.cases):
        own = {"expect": case.expect, "params": case.params, **_search(source, case, ("cases", position))}
        query = Judged(case.id, case.query, tags=case.tags, own={key: value for key, value in own.items() if value})
        if cases.setdefault(query.key, query) is not query:
            source.problem(("cases", position), f"an earlier case is also {quoted(query.key)}. Give each its own id.")
        for document, written in case.ratings.items():
            try:
                if (grade := grades[spelling(written)]) is not None:
                    query.ratings[document] = grade
            except ValueError as error:
                source.problem(("cases", position, "ratings", document), str(error))
    return list(cases.values())


def _search(source: Source, holder: SuiteFile | InlineCase, keys: Keys) -> dict[str, Any]:
    """Its request and template, read from their files where it names some."""
    found: dict[str, Any] = {}
    for key, read in (("request", _request), ("template", _template)):
        try:
            if (written := getattr(holder, key)) is not None:
                found[key] = read(source, written)
        except InputError as error:
            source.problem((*keys, key), f"{key}: {error}")
    return found


def _request(source: Source, written: str | dict[str, Any]) -> dict[str, Any]:
    if isinstance(written, dict):
        return written
    if written.lstrip().startswith("{"):
        raise InputError("this is text, not an object. Write the body itself, or make it a `template`.")
    return read_request(source.beside(written))


def read_request(path: StrPath) -> dict[str, Any]:
    if not isinstance(body := read_document(path), dict):
        raise InputError(f'{path}: is not a search body. It should look like {{"query": ...}}.')
    return body


def _template(source: Source, written: str | dict[str, Any]) -> SearchTemplate:
    if isinstance(written, str):
        return SearchTemplate(source=written if "{" in written else read_text(source.beside(written)))
    script = {key: value for key, value in written.items() if key != "lang"}
    if not script.keys() & {"id", "source", "file"}:
        return SearchTemplate(source=written)
    match script:
        case {"id": str() | int() as stored, **rest} if not rest:
            return SearchTemplate(id=str(stored))
        case {"source": str() | dict() as inline, **rest} if not rest:
            return SearchTemplate(source=inline)
        case {"file": str() as name, **rest} if not rest:
            return SearchTemplate(source=read_text(source.beside(name)))
    raise InputError("give exactly one of `source`, `file` and the `id` of a stored template.")


def _drop_unused_params(collection: Collection, fields: dict[str, Any]) -> None:
    """A column that no search uses may be anything, such as a rater's remarks, and must not be stored with the run."""
    shared = _names_used(fields)
    for query in collection.queries.values():
        used = _names_used(query.own) if query.own.keys() & {"request", "template"} else shared
        if query.params and used is not None:
            query.params = {name: value for name, value in query.params.items() if used(name)}


def _names_used(search: dict[str, Any]) -> Callable[[str], bool] | None:
    """A test of a parameter's name, or None where only the cluster knows."""
    if not isinstance(template := search.get("template"), SearchTemplate):
        return placeholders(search.get("request")).__contains__
    return None if template.source is None else template_text(template.source).__contains__
