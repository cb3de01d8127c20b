"""The records of a JSON log: one a line, `_bulk` pairs, an array, or the response to a search."""

from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from rankcheck.errors import InputError

Record = dict[str, Any]

# JSON that is not a record a line cannot be streamed.
MAX_DOCUMENT = 50 << 20
_BULK_ACTIONS = ("index", "create")


def as_text(value: object) -> str:
    """A JSON value as a table's cell."""
    if isinstance(value, str):
        return value
    return "" if value is None or isinstance(value, list | dict) else str(value)


def read_records(lines: Iterable[str], first: str, file: str) -> Iterator[tuple[int, Record]]:
    """Each with its number, which in JSON Lines is its line. `first` is the first line that is not blank."""
    is_one_a_line = first.lstrip().startswith("{") and first.rstrip().endswith("}")
    for number, text in enumerate(lines if is_one_a_line else [_whole(lines, file)], 1):
        if text.isspace():
            continue
        try:
            value = orjson.loads(text)
        except orjson.JSONDecodeError as error:
            line = number if is_one_a_line else error.lineno
            raise InputError(f"{file}, line {line}: is not valid JSON. Write one whole record on each line.") from None
        if isinstance(value, dict) and isinstance(hits := value.get("hits"), dict):
            value = hits.get("hits")
        for place, record in enumerate(value, 1) if isinstance(value, list) else [(number, value)]:
            if isinstance(record, dict):
                record = record.get("_source", record)
            if not isinstance(record, dict):
                raise InputError(f"{file}, record {place}: is not a JSON object. Write each record as one.")
            if len(record) != 1 or next(iter(record)) not in _BULK_ACTIONS:
                yield place, record


def _whole(lines: Iterable[str], file: str) -> str:
    kept, size = [], 0
    for line in lines:
        size += len(line)
        if size > MAX_DOCUMENT:
            raise InputError(f"{file}: is one JSON value of over {MAX_DOCUMENT >> 20} MB. Write a record on each line.")
        kept.append(line)
    return "".join(kept)
