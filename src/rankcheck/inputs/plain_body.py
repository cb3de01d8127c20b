"""A plain `_rank_eval` body as the fields of a suite."""

from typing import Any

from rankcheck.api.metrics import METRIC_BY_KEY
from rankcheck.api.request import RatedRequest, Template
from rankcheck.inputs.input_file import InputFile
from rankcheck.inputs.merger import CaseMerger
from rankcheck.inputs.options import ReadOptions
from rankcheck.inputs.readers.nodes import Node
from rankcheck.querydsl.mustache import missing_parameters, template_text
from rankcheck.scoring.server_metric import local_metric
from rankcheck.suite.search import SearchTemplate
from rankcheck.wording import quoted, some, suggestion

_TOP_KEYS = ("requests", "metric", "templates", "max_concurrent_searches")
_HARMLESS_OPTIONS = {"search_type", "pretty", "human", "filter_path", "error_trace", "format"}


def is_plain_body(source: InputFile) -> bool:
    return source.is_structured and isinstance(source.document, dict) and "requests" in source.document


def body_fields(source: InputFile) -> dict[str, Any]:
    root = Node(source, source.document)
    _check_keys(root, _TOP_KEYS)
    templates = _templates(root)
    items = list(root.first("requests").items())
    searches = {item.first("id").text: _search(item, templates) for item in items}
    metric = _metric(root.first("metric"))
    options = source.snippet.options if source.snippet else {}
    if ignored := sorted(options.keys() - _HARMLESS_OPTIONS):
        source.note("url_options_ignored", f"these options of the URL are not used: {some(ignored)}.")
    merger = CaseMerger(ReadOptions())
    merger.add_judgments(source)
    for id_, query in merger.queries.items():
        query.own = searches[id_]
    ratings = (rating for item in items for rating in item.first("ratings").items())
    indices = sorted({rating.first("_index").text for rating in ratings} - {""})
    summary = [field.text for item in items for field in item.first("summary_fields").items()]
    return metric | {
        "cases": merger.cases(),
        "findings": merger.findings,
        "index": _target(source, indices),
        "rated_indices": indices,
        "verbatim": True,
        "search_type": options.get("search_type"),
        "summary_fields": list(dict.fromkeys(summary)),
    }


def _target(source: InputFile, rated_indices: list[str]) -> str:
    """The snippet's index, or else the one that all ratings name. A Dev Tools variable names none."""
    named = [source.snippet.target] if source.snippet and source.snippet.target else rated_indices
    return named[0] if len(named) == 1 and "${" not in named[0] else ""


def _check_keys(node: Node, known: tuple[str, ...]) -> None:
    for key, child in node.entries():
        if key not in known:
            node.source.problem(
                child.keys, f"{quoted(key)} is not a key here.{suggestion(key, known) or ' Remove it.'}"
            )


def _templates(root: Node) -> dict[str, SearchTemplate]:
    templates = {}
    for entry in root.first("templates").items():
        template = root.source.validated(Template, entry.value, entry.keys)
        if template.id in templates:
            entry.problem(f"repeats the id {quoted(template.id)}. Rename one.")
        templates[template.id] = SearchTemplate(source=template.source, id=template.stored_id)
    return templates


def _search(item: Node, templates: dict[str, SearchTemplate]) -> dict[str, Any]:
    _check_keys(item, tuple(RatedRequest.model_fields))
    request, name = item.first("request"), item.first("template_id").text
    if (request.value is None) == (not name):
        item.problem("needs either a request or a template_id. Give one of them.")
    elif not name:
        return {"request": request.mapping()}
    elif name not in templates:
        item.problem(f"uses the template {quoted(name)}, which is not there. Add it to `templates`.")
    elif missing := missing_parameters(template_text(templates[name].source or ""), item.first("params").mapping()):
        item.problem(f"lacks {quoted(missing[0])}, which its template needs. Add it to its params.")
    return {"template": templates.get(name)}


def _metric(metric: Node) -> dict[str, Any]:
    if metric.value is None:
        return {}
    if len(metric.mapping()) != 1 or not metric.mapping().keys() <= METRIC_BY_KEY.keys():
        metric.problem(f"must name exactly one of {', '.join(METRIC_BY_KEY)}.")
        return {}
    [(key, written)] = metric.entries()
    wire = metric.source.validated(METRIC_BY_KEY[key], written.mapping(), written.keys)
    return {"metrics": [str(local_metric(wire)[0])], **wire.model_dump(exclude={"k", "normalize"})}
