"""Whether every placeholder of a suite has a value."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rankcheck.querydsl.bodies import ranking_part
from rankcheck.querydsl.mustache import missing_parameters, template_text
from rankcheck.querydsl.placeholders import is_plain, placeholders, strings
from rankcheck.suite.model import Case
from rankcheck.suite.search import SearchSettings
from rankcheck.wording import count, quoted, some, suggestion

_FOREIGN = re.compile(r"%SearchText%|#\$query##|\$query\b|\$\{\w+\}")
_QUERY_TAG = re.compile(r"(?:\{\{|\}\})[\s#^&{]*query\s*(?:\}\}|\{\{)")


def check_placeholders(search: SearchSettings, cases: Sequence[Case]) -> list[str]:
    """The problems that would have a query sent with a hole in it."""
    problems = list(_syntax_problems("request", search.request or {}))
    shared = placeholders(ranking_part(search.request or {}))
    of_options = placeholders([search.routing, search.preference])
    unfilled: dict[str, list[Case]] = defaultdict(list)
    for case in cases:
        values, template, names = case.placeholder_values, case.template or search.template, shared
        if search.function or (case.request is not None and search.verbatim):
            names = set()
        elif case.request is not None:
            problems += _syntax_problems(f"request of case {quoted(case.id)}", case.request)
            names = placeholders(ranking_part(case.request))
        elif template:
            names = set(missing_parameters(template_text(template.source or ""), values))
        for name in names | of_options:
            if values.get(name) is None:
                unfilled[name].append(case)
    shared_text = template_text(search.template.source or "") if search.template else ""
    uses_text = "query" in shared or bool(_QUERY_TAG.search(shared_text))
    for name, lacking in sorted(unfilled.items()):
        mend = "Give their text, or name a `queries` file." if name == "query" else "Give it in their params."
        if name != "query" and len(unfilled) == 1 and all(case.query for case in lacking) and not uses_text:
            mend = "If it stands for the query's text, rename it to {{query}}. Otherwise give it in their params."
        problems.append(
            f"{{{{{name}}}}} has no value in {count(len(lacking), 'case')}: {some([case.id for case in lacking])}."
            f"{suggestion(name, lacking[0].placeholder_values.keys() - {name})} {mend}"
        )
    return problems


def _syntax_problems(place: str, body: Mapping[str, Any]) -> Iterator[str]:
    body = ranking_part(body)
    if not is_plain(body):
        yield f"{place}: only {{{{name}}}} is filled in here. For other mustache tags, use a `template`."
    elif not placeholders(body) and (foreign := next(filter(None, map(_FOREIGN.search, strings(body))), None)):
        yield f"{place}: {foreign[0]} is another tool's placeholder, and would stay unfilled. Write {{{{query}}}}."
