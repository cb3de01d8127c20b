"""What every reader gives."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any, NamedTuple

from rankcheck.inputs.input_file import Place

_LIKE_AN_ID = re.compile(r"\S*[\d_]\S*|(?:q|query|question|topic) \d+", re.IGNORECASE)
# Ends each tag of a JSON list, in which a comma is no separator.
END_OF_TAG = "\0"

# The columns and values, such as a locale, that tell apart queries of one text.
Context = tuple[tuple[str, str], ...]


class Query(NamedTuple):
    """It has an id, a text, or both."""

    id: str | None
    text: str | None = None
    tags: tuple[str, ...] = ()
    params: Mapping[str, Any] = {}
    weight: float | None = None
    context: Context = ()
    times: int = 1  # how many lines of a log it stands for

    @property
    def key(self) -> str:
        return self.id or self.text or ""


# Query, document id, grade, judge, place. The id is "" where only the query is listed. The grade is as the file spells
# it, "" for none. The judge is None for a final grade. A plain tuple, because there are millions.
Row = tuple[Query, str, str, str | None, Place]


def query_row(query: Query, place: Place) -> Row:
    return query, "", "", None, place


def spelling(value: object) -> str:
    """A value of a JSON document or a workbook, as a table would spell it."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return "" if value is None else str(value)


def normal_form(text: str | None) -> str:
    """Equal for texts that look alike: they differ only in white space, or in how an accent is encoded."""
    return unicodedata.normalize("NFC", " ".join(text.split())) if text else ""


def looks_like_an_id(name: str) -> bool:
    """As opposed to a query's text."""
    return bool(_LIKE_AN_ID.fullmatch(name))


def split_tags(cell: str) -> tuple[str, ...]:
    if END_OF_TAG in cell:
        return tuple(filter(None, cell.split(END_OF_TAG)))
    return tuple(filter(None, map(str.strip, cell.replace(";", ",").replace("|", ",").split(","))))
