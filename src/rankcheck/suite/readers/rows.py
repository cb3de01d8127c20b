"""What every reader gives."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from rankcheck.suite.source import Place


class Query(NamedTuple):
    """It has an id, a text, or both."""

    id: str | None
    text: str | None = None
    tags: tuple[str, ...] = ()
    params: Mapping[str, Any] = {}

    @property
    def key(self) -> str:
        return self.id or self.text or ""


# Query, document id, grade, judge, place. The id is "" where only the query is listed. The grade is as the file spells
# it, "" for none. The judge is None for a final grade. A plain tuple, because there are millions.
Row = tuple[Query, str, str, str | None, Place]


def spelling(value: Any) -> str:
    """A value of a JSON document or a workbook, as a table would spell it."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return "" if value is None else str(value)


def split_tags(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, cell.replace(";", ",").replace("|", ",").split(","))))
