"""The lines of a new suite that say how to search, and what to show of each hit."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from rankcheck.errors import InputError
from rankcheck.inputs.search_files import request_from, script_in, search_text
from rankcheck.querydsl.bodies import ranking_part
from rankcheck.querydsl.fields import TEXT_TYPES, field_uses
from rankcheck.querydsl.mustache import template_text
from rankcheck.querydsl.placeholders import is_plain, placeholders
from rankcheck.runs.target import Target
from rankcheck.wording import quoted

_TITLES = ("title", "name", "product_name", "product_title", "headline", "subject")
_MAX_FIELDS = 30
_SEMANTIC = "semantic_text"
_QUOTED_NAME = re.compile(r'"([A-Za-z_]\w*)(?:\.[\w.*]+)?(?:\^[\d.]+)?\\?"')


def yaml_scalar(text: str) -> str:
    """Quoted unless any YAML reader would take it for text."""
    is_word = re.fullmatch("y|n|yes|no|on|off|true|false|null", text.lower())
    is_safe = re.fullmatch(r"(?:[A-Za-z_]|\.\./)[\w./-]*", text) and not is_word
    return text if is_safe else json.dumps(text, ensure_ascii=False)


def lines_for_request(file: Path, written_as: str) -> list[str]:
    text = search_text(file)
    if "{{" not in text:
        raise InputError(f"{file}: has no placeholder. Write {{{{query}}}} where the query's text belongs.")
    script, body = script_in(text), {}
    try:
        body = request_from(file) if script is None else request_from(template_text(script.source or ""))
    except InputError:
        if script is None and not re.search(r'(?<!")\{\{', text):  # only a bare tag excuses it from being JSON
            raise
    ranking = ranking_part(body)
    key = "request" if script is None and is_plain(ranking) and placeholders(ranking) else "template"
    comment = "# Your search body. {{query}} stands for each query's text."
    return [comment, f"{key}: {written_as}", *_summary_lines(_field_to_show(body, text))]


def _field_to_show(body: Mapping[str, object], text: str) -> str | None:
    """A title if the body names one, or else the first field that it returns or searches by words."""
    source = body.get("_source")
    listed = source.get("includes") if isinstance(source, dict) else source
    returned = [listed] if isinstance(listed, str) else listed if isinstance(listed, list) else []
    searched = [use.field for use in field_uses(body) if use.text is not None]
    # After a dot may stand a sub-field, which the source lacks.
    names = [name.partition(".")[0] for name in [*returned, *searched] if re.fullmatch(r"\w[\w.@-]*", str(name))]
    titles = [name for name in names or _QUOTED_NAME.findall(text) if name.lower() in _TITLES]
    return next(iter(_titles_first(titles) + names), None)


def _titles_first(names: Iterable[str]) -> list[str]:
    order = {title: position for position, title in enumerate(_TITLES)}
    return sorted(names, key=lambda name: (order.get(name.lower(), len(order)), name))


def _summary_lines(field: str | None) -> list[str]:
    comment = "# Shown beside each hit in reports and judging sheets."
    if field is None:
        return ["", f"{comment} Name a field, such as title.", "summary_fields: []"]
    return ["", comment, f"summary_fields: [{yaml_scalar(field)}]"]


def lines_for_index(fields: Mapping[str, set[str]], target: Target) -> list[str]:
    """`fields` has each field's types as `_field_caps` gives them, which since 8.18 calls `semantic_text` text."""
    mapped = (one for state in target.indices.values() for one in state.index_mapping().fields.items())
    semantic = {name for name, options in mapped if options.get("type") == _SEMANTIC}
    searchable = {name for name, types in fields.items() if types & {*TEXT_TYPES, _SEMANTIC}} | semantic
    # A plain query cannot reach into nested objects, and a text field's sub-fields would count it again.
    closed = tuple(f"{name}." for name in searchable | {name for name, types in fields.items() if "nested" in types})
    names = _titles_first(name for name in searchable if not name.startswith(("_", *closed)))
    if not names:
        raise InputError(f"Index {quoted(target.name)} has no text field to search. Give your body with `request=`.")
    clauses = {name: _semantic_clause(name, fields) for name in names if name in semantic or _SEMANTIC in fields[name]}
    return [
        "# A first guess, over the index's text fields. Replace it with the body that your application sends:",
        "# the scores describe this request. {{query}} stands for each query's text.",
        "request:",
        "  query:",
        *_query_lines([name for name in names if name not in clauses], list(clauses.values())),
        *_summary_lines(_field_of_index_to_show(fields, names)),
    ]


def _semantic_clause(name: str, fields: Mapping[str, set[str]]) -> str:
    """`multi_match` fails on such a field. `match` works on the versions that call it text."""
    if _SEMANTIC in fields.get(name, ()):
        return f'semantic: {{field: {yaml_scalar(name)}, query: "{{{{query}}}}"}}'
    return f'match: {{{yaml_scalar(name)}: "{{{{query}}}}"}}'


def _query_lines(texts: list[str], semantic_clauses: list[str]) -> list[str]:
    left_out = f"  # the first {_MAX_FIELDS} of {len(texts)}" if len(texts) > _MAX_FIELDS else ""
    listed = f"fields: [{', '.join(map(yaml_scalar, texts[:_MAX_FIELDS]))}]{left_out}"
    clauses = [["multi_match:", '  query: "{{query}}"', f"  {listed}"]] if texts else []
    clauses += [[clause] for clause in semantic_clauses]
    if len(clauses) == 1:
        return [f"    {line}" for line in clauses[0]]
    lines = ["    bool:", "      should:"]
    for first, *rest in clauses:
        lines += [f"        - {first}", *(f"          {line}" for line in rest)]
    return lines


def _field_of_index_to_show(fields: Mapping[str, set[str]], searched: list[str]) -> str:
    """A title, even if it is a keyword. For a sub-field, the field that the source has."""
    titles = [name for name, types in fields.items() if name.lower() in _TITLES and "keyword" in types]
    name = _titles_first([*titles, searched[0]])[0]
    owner = name.rpartition(".")[0]
    return owner if fields.get(owner, {"object"}) != {"object"} else name
