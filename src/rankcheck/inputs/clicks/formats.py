"""Which reader a click log needs. Its content decides, never its name."""

import codecs
import io
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import cast

from rankcheck.errors import InputError
from rankcheck.files import StrPath, opened
from rankcheck.inputs.clicks.columns import ColumnFinder
from rankcheck.inputs.clicks.delimited import HEADER_WITHIN, read_delimited
from rankcheck.inputs.clicks.log import ClickLog
from rankcheck.inputs.clicks.records import MAX_DOCUMENT, Record, as_text, read_records
from rankcheck.inputs.clicks.tables import Table, count_table
from rankcheck.inputs.clicks.ubi import UbiEvents, is_ubi
from rankcheck.inputs.input_file import InputFile
from rankcheck.inputs.readers.workbooks import DAMAGED, read_sheet

_SAMPLE_BYTES, _SAMPLE_RECORDS = 1 << 20, 1000
_JSON = re.compile(r"\s*(?:\{|\[\s*(?:[{\]]|$))")


def read_log(path: StrPath, finder: ColumnFinder, log: ClickLog, events: UbiEvents) -> None:
    """A table goes straight to `log`. Events go to `events`, because another file may hold their queries."""
    file = str(path)
    with opened(path) as stream:
        buffered = io.BufferedReader(cast("io.RawIOBase", stream), _SAMPLE_BYTES)
        sample = buffered.peek(_SAMPLE_BYTES)
        if InputFile(path, sample).is_workbook:
            count_table(_read_workbook(InputFile(path), finder), file, finder, log)
            return
        with io.TextIOWrapper(buffered, _encoding(sample)) as text:
            try:
                _read_text(iter(partial(text.readline, MAX_DOCUMENT + 1), ""), file, finder, log, events)
            except UnicodeError:
                raise InputError(
                    f"{file}: is not text in one encoding. Save it as CSV or JSON Lines in UTF-8."
                ) from None


def _encoding(sample: bytes) -> str:
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    try:
        codecs.getincrementaldecoder("utf-8")().decode(sample)
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8-sig"


def _read_text(lines: Iterator[str], file: str, finder: ColumnFinder, log: ClickLog, events: UbiEvents) -> None:
    top = list(islice(lines, HEADER_WITHIN))
    first = next((line for line in top if not line.isspace()), None)
    if first is None:
        raise InputError(f"{file}: is empty. Check the path.")
    lines = chain(top, lines)
    if not _JSON.match(first):
        count_table(read_delimited(lines, file, finder), file, finder, log)
        return
    records = read_records(lines, first, file)
    sample = list(islice(records, _SAMPLE_RECORDS))
    keys = list(dict.fromkeys(key for _, record in sample for key in record))
    if finder.finds_all(keys) or not any(is_ubi(record) for _, record in sample):
        count_table(Table(keys, _as_rows(chain(sample, records), keys), "record"), file, finder, log)
        return
    for _, record in chain(sample, records):
        events.add(record)


def _as_rows(records: Iterator[tuple[int, Record]], keys: list[str]) -> Iterator[tuple[int, Sequence[str]]]:
    return ((number, list(map(as_text, map(record.get, keys)))) for number, record in records)


def _read_workbook(source: InputFile, finder: ColumnFinder) -> Table:
    rows = read_sheet(source, lambda sheet: any(finder.roles_in(row) > 1 for row in sheet[:HEADER_WITHIN])) or [()]
    header = max(rows[:HEADER_WITHIN], key=finder.roles_in)
    start, columns = rows.index(header) + 1, finder.find(header, str(source.path))
    below = [(number, row + ("",) * (len(header) - len(row))) for number, row in enumerate(rows[start:], start + 1)]
    for number, row in below:
        if DAMAGED in row[columns.query] + row[columns.document]:
            raise InputError(
                f"{source.path}, row {number}: the spreadsheet has turned a query or a document into a date, "
                "a rounded number or an error. Format the column as text, and fill it again."
            )
    return Table(header, below, "row")
