"""The options under which a body searches each field, and those that shape its score as a whole."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

import orjson

from rankcheck.querydsl.fields import clauses, field_uses
from rankcheck.wording import cut

_FUNCTIONS = ("field_value_factor", "gauss", "linear", "exp", "random_score", "script_score", "rank_feature")
_DEFAULTS = {
    **dict.fromkeys(("operator", "default_operator"), "or"),
    **dict.fromkeys(("boost_mode", "score_mode"), "multiply"),
    **dict.fromkeys(("tie_breaker", "prefix_length", "slop", "offset"), "0"),
    **dict.fromkeys(("factor", "weight", "query_weight", "rescore_query_weight"), "1"),
    "type": "best_fields",
    "modifier": "none",
    "max_expansions": "50",
}
_LONGEST_VALUE = 60
NEW_FUNCTION, FUNCTION_GONE = "a new function", "the function was removed"

Options = dict[str, Any]


class ClauseOptions:
    def __init__(self, body: Mapping[str, Any]) -> None:
        self.body = body
        self._by_field: dict[str, list[Options]] = {}

    @cached_property
    def _uses(self) -> list[tuple[str, Options]]:
        return list(_leaf_options([self.body.get("query"), self.body.get("rescore")], 1.0))

    def of_field(self, field: str) -> list[Options]:
        """One entry for each clause that searches it. `boost` includes those of the clauses around that one."""
        if field not in self._by_field:
            self._by_field[field] = [one for name, one in self._uses if name == field or fnmatchcase(field, name)]
        return self._by_field[field]

    def values(self, field: str, option: str) -> list[Any]:
        return [options[option] for options in self.of_field(field) if option in options]

    def text(self, field: str) -> str | None:
        return next(map(str, self.values(field, "query")), None)

    @property
    def text_fields(self) -> set[str]:
        """They may hold wildcards."""
        return {name for name, options in self._uses if "query" in options}

    def anywhere(self, option: str) -> list[Any]:
        return [options[option] for _, options in clauses(self.body) if option in options]

    def functions_named(self, name: str) -> list[Options]:
        """Those that the score tree may know by this name."""
        return [function for function in self._functions() if _is_named(function, name)]

    def _functions(self) -> Iterator[Options]:
        for clause, options in clauses(self.body):
            if clause == "function_score":
                own = {key: options[key] for key in (*_FUNCTIONS, "weight") if key in options}
                yield from options.get("functions") or [own]
            elif clause in ("script_score", "rank_feature") and options.keys() & {"query", "field"}:
                yield {clause: {key: value for key, value in options.items() if key != "query"}}


def function_changed(name: str, old: ClauseOptions, new: ClauseOptions) -> str:
    """`scale 40 → 10`. Several functions may fit one name, so those that both sides have are set aside."""
    was, now = old.functions_named(name), new.functions_named(name)
    gone, come = [one for one in was if one not in now], [one for one in now if one not in was]
    if not (gone and come):
        return NEW_FUNCTION if come else FUNCTION_GONE if gone else ""
    before, after = ([setting for one in functions for setting in _settings(one)] for functions in (gone, come))
    return options_changed(
        dict(before + after),
        lambda name: ([value for key, value in settings if key == name] for settings in (before, after)),
    )


def options_changed(names: Iterable[str], values_of: Callable[[str], Iterable[list[Any]]]) -> str:
    """`slop 0 → 2, operator or → and`. `values_of` gives an option's values on each of the two sides."""
    notes = {name: option_changed(name, *values_of(name)) for name in names}
    return ", ".join(f"{name} {note}" for name, note in notes.items() if note)


def option_changed(option: str, old: list[Any], new: list[Any]) -> str | None:
    """As `changed`. Writing out a default is no change."""
    if (default := _DEFAULTS.get(option)) is None:
        return changed(old, new)
    before, after = ([one for one in values if shown(one).lower() != default] or [default] for values in (old, new))
    return changed(before, after)


def changed(old: list[Any], new: list[Any]) -> str | None:
    """`1 → 4`, from an option's values on two sides. None if they are the same."""
    before, after = (Counter(map(shown, values)) for values in (old, new))
    if before.keys() == after.keys():
        return None
    if before - after and after - before:
        before, after = before - after, after - before
    return " → ".join(cut(" and ".join(sorted(values)), _LONGEST_VALUE) or "none" for values in (before, after))


def shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.10g}"
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def _leaf_options(node: Any, boost: float) -> Iterator[tuple[str, Options]]:
    if isinstance(node, list):
        for item in node:
            yield from _leaf_options(item, boost)
    if not isinstance(node, dict):
        return
    boost *= _number(node.get("boost"))
    for clause, options in node.items():
        uses = field_uses({clause: options}) if isinstance(options, dict) and clause != "nested" else []
        if not (uses := [use for use in uses if use.clause == clause]):
            yield from _leaf_options(options, boost)
        for use in uses:
            own = options.get(use.field, options)
            own = {"clause": clause} | (own if isinstance(own, dict) else {})
            listed = (str(name).partition("^") for name in _as_list(options.get("fields")))
            caret = next((_number(number) for name, _, number in listed if name == use.field), 1.0)
            text = {} if use.text is None else {"query": use.text}
            yield use.field, own | text | {"boost": boost * caret * _number(own.get("boost"))}


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return 1.0


def _is_named(function: Options, name: str) -> bool:
    fields = {use.field for use in field_uses({key: function[key] for key in _FUNCTIONS if key in function})}
    if fields:
        return name in fields
    if "filter" in function:
        return _is_filter_named(function["filter"], name)
    return ("script_score" if name == "the script" else name) in function


def _is_filter_named(query: Options, name: str) -> bool:
    """The engine spells a `term` filter's text as it is given, which tells apart several filters on one field."""
    for field, term in query.get("term", {}).items() if ":" in name else ():
        text = term.get("value") if isinstance(term, dict) else term
        if isinstance(text, str) and text[:1].isalpha() and text not in ("true", "false"):
            return name.casefold().endswith(f"{field}:{text}".casefold())
    return any(f"{use.field}:" in f"{name}:" for use in field_uses(query))


def _settings(function: Options) -> Iterator[tuple[str, Any]]:
    for option, value in function.items():
        if isinstance(value, dict) and option not in ("filter", "params"):
            if option in _FUNCTIONS:
                yield "function", option
            yield from _settings(value)
        else:
            yield option, value
