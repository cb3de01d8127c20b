"""The difference between two JSON values, said as small as it is: `b 0.75 → 0.1`, `+ "war, battle"`."""

import json
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from rankcheck.wording import cut, some

_LONGEST_VALUE = 100
# Lining up two lists takes time that grows with the product of their lengths.
_LONGEST_ALIGNED = 2000
_BOOSTED = re.compile(r"(.*?)(?:\^([\d.]+))?", re.DOTALL)


class Change(NamedTuple):
    path: str
    what: str

    def __str__(self) -> str:
        return f"{self.path} {self.what}".lstrip()


def changes(old: Any, new: Any, path: str = "") -> Iterator[Change]:
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        yield from _of_objects(old, new, path)
    elif path.endswith("fields") and _are_texts(old) and _are_texts(new):
        yield from _of_boosted_fields(old, new, path)
    elif (isinstance(old, list) and isinstance(new, list | dict)) or (isinstance(new, list) and isinstance(old, dict)):
        # A lone clause may stand for a list of one.
        yield from _of_lists(old if isinstance(old, list) else [old], new if isinstance(new, list) else [new], path)
    elif isinstance(old, str) and isinstance(new, str) and len(old + new) > _LONGEST_VALUE:
        yield from _of_long_texts(old, new, path)
    else:
        yield Change(path, f"{shown(old)} → {shown(new)}")


def shown(value: Any) -> str:
    return "unset" if value is None else cut(value, _LONGEST_VALUE) if isinstance(value, str) else _json(value)


def _json(value: Any) -> str:
    return cut(json.dumps(value, ensure_ascii=False), _LONGEST_VALUE)


def _under(path: str, key: object) -> str:
    return f"{path}.{key}" if path else str(key)


def _of_objects(old: dict[str, Any], new: dict[str, Any], path: str) -> Iterator[Change]:
    if len(old) == len(new) == 1 and old.keys() != new.keys():
        if wrapper := _wrapper(new, around=old):
            yield Change(path, f"+ {_json(wrapper.rest)}")
            yield from changes(old, wrapper.inner, path)
        elif wrapper := _wrapper(old, around=new):
            yield Change(path, f"- {_json(wrapper.rest)}")
            yield from changes(wrapper.inner, new, path)
        else:
            yield Change(path, f"{_json(old)} → {_json(new)}")
        return
    for key in old | new:
        default = _default(key, old.get(key), new.get(key))
        before, after = old.get(key, default), new.get(key, default)
        if isinstance(before, dict) and after is None:
            yield Change(_under(path, key), f"- {_json(before)}")
        elif before is None and isinstance(after, dict):
            yield Change(_under(path, key), f"+ {_json(after)}")
        else:
            yield from changes(*_spelt_out(before, after), _under(path, key))


def _default(key: str, *values: Any) -> Any:
    return 1 if key == "boost" else [] if any(isinstance(value, list) for value in values) else None


def _spelt_out(old: Any, new: Any) -> tuple[Any, Any]:
    """`{"title": "tea"}` is short for `{"title": {"query": "tea"}}`."""
    if isinstance(old, str) and isinstance(new, dict) and "query" in new:
        return {"query": old}, new
    if isinstance(new, str) and isinstance(old, dict) and "query" in old:
        return old, {"query": new}
    return old, new


class _Wrapper(NamedTuple):
    rest: dict[str, Any]
    inner: dict[str, Any]


def _wrapper(outer: dict[str, Any], around: dict[str, Any]) -> _Wrapper | None:
    """Where a clause such as `function_score` or `bool` holds one of the other's kind: the rest, and that one."""
    [(name, options)] = outer.items()
    for key, value in options.items() if isinstance(options, dict) else ():
        items = value if isinstance(value, list) else [value]
        if items and isinstance(items[0], dict) and items[0].keys() == around.keys():
            rest = {other: part for other, part in options.items() if other != key}
            return _Wrapper({name: rest | ({key: items[1:]} if items[1:] else {})}, items[0])
    return None


def _are_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _of_boosted_fields(old: list[str], new: list[str], path: str) -> Iterator[Change]:
    before, after = (
        {found[1]: (found[2] or "1", found[0]) for found in filter(None, map(_BOOSTED.fullmatch, side))}
        for side in (old, new)
    )
    for name in before | after:
        if name not in after:
            yield Change(path, f"- {before[name][1]}")
        elif name not in before:
            yield Change(path, f"+ {after[name][1]}")
        elif before[name][0] != after[name][0]:
            yield Change(f"{name} boost", f"{before[name][0]} → {after[name][0]}")


def _of_lists(old: list[Any], new: list[Any], path: str) -> Iterator[Change]:
    if any(isinstance(item, float) for item in old[:1] + new[:1]):  # a vector
        yield Change(path, f"{_json(old)} → {_json(new)}")
        return
    before, after = ([json.dumps(item, sort_keys=True) for item in side] for side in (old, new))
    in_before, in_after = set(before), set(after)
    gone = [item for item, key in zip(old, before, strict=True) if key not in in_after]
    added = {position: item for position, item in enumerate(new) if after[position] not in in_before}
    if not (gone or added):
        yield Change(path, f"{_json(old)} → {_json(new)}")  # another order, or a repeat
        return
    removed = []
    for item in gone:
        alike = (at for at, other in added.items() if _same_kind(item, other))
        if not isinstance(item, dict) or (position := next(alike, None)) is None:
            removed.append(item)
        else:
            yield from changes(item, added.pop(position), _under(path, position))
    signed = (("-", removed), ("+", list(added.values())))
    if parts := [f"{sign} {some([_json(item) for item in items], 3)}" for sign, items in signed if items]:
        yield Change(path, " ".join(parts))


def _same_kind(item: dict[str, Any], other: Any) -> bool:
    """Two clauses of one name, or two parts of an analyzer of one type."""
    if not isinstance(other, dict):
        return False
    return item["type"] == other.get("type") if "type" in item else bool(item.keys() & other.keys())


def _of_long_texts(old: str, new: str, path: str) -> Iterator[Change]:
    """Of a script or a template, the words that differ, after the few that lead to them."""
    before, after = (re.findall(r"\s*(?:[\w.]+|\S)", text) for text in (old, new))
    edits = []
    if max(len(before), len(after)) <= _LONGEST_ALIGNED:
        edits = [edit for edit in SequenceMatcher(None, before, after, False).get_opcodes() if edit[0] != "equal"]
    if not 0 < len(edits) <= 3:
        yield Change(path, f"{shown(old)} → {shown(new)}")
        return
    for _, start, end, new_start, new_end in edits:
        lead, was, now = (
            " ".join("".join(words).split())
            for words in (before[max(0, start - 4) : start], before[start:end], after[new_start:new_end])
        )
        yield Change(path, f"after {lead or 'its start'}: {shown(was or 'nothing')} → {shown(now or 'nothing')}")
