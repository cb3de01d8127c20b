"""Queries with no table header: one a line, `id<tab>text`, `text<tab>count`, or what `uniq -c` writes."""

import re
from collections import Counter
from collections.abc import Iterator

from rankcheck.inputs.cells import unguard
from rankcheck.inputs.input_file import InputFile
from rankcheck.inputs.readers import headers
from rankcheck.inputs.readers.columns import has_role
from rankcheck.inputs.readers.query_columns import are_ids_of_searches
from rankcheck.inputs.readers.rows import Query, Row, query_row
from rankcheck.wording import quoted

Lines = list[tuple[int, str]]

_SAMPLE = 50
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_COUNTED = re.compile(r" *(\d+)(?: (.*)|$)")
_TEXT_AND_COUNT = re.compile(r"[^\t]*\t\d+")
_TIME = re.compile(r"\d\d:\d\d:\d\d")
# In a query, a space follows a comma.
_TABLE_SEPARATOR = re.compile(r"[,;|](?! )")


def read_lines(source: InputFile, lines: Lines) -> Iterator[Row]:
    lines = [(number, line) for number, line in lines if not line.startswith("# ")]
    if lines and has_role(source, [headers.plain(lines[0][1])], "query", headers.TEXT):
        source.headers.append(lines[0][1].strip())
        source.roles["query"] = lines[0][1].strip()
        return _one_a_line(lines[1:], is_column=True)
    top = [line.rstrip() for _, line in lines[:_SAMPLE]]
    if 2 * sum("\t" in line.strip() for line in top) >= len(top) > 0:
        ends_in_counts = all(map(_TEXT_AND_COUNT.fullmatch, top)) and not all(line[0].isdigit() for line in top)
        return _texts_and_counts(source, lines) if ends_in_counts else _list_or_log(source, lines)
    if _is_uniq_output(top):
        return _counts_and_texts(source, lines)
    _check_is_no_table(source, lines[:_SAMPLE])
    if 2 * sum(1 for line in top if _TIME.search(line)) > len(top):
        raise source.refusal(
            lines[0][0], "seems to be a server's log, with a time on each line. Keep only the queries, one a line."
        )
    source.roles["query"] = "each line"
    return _one_a_line(lines, is_column=False)


def _unquoted(cell: str) -> str:
    found = _QUOTED.fullmatch(cell)
    return found[1].replace('""', '"').strip() if found else cell


def _one_a_line(lines: Lines, *, is_column: bool) -> Iterator[Row]:
    firsts: dict[str, int] = {}
    times = Counter(firsts.setdefault(line.strip(), number) for number, line in lines)
    for text, number in firsts.items():
        # A spreadsheet quotes only what holds a comma or a quote. Other quotes ask for a phrase.
        if is_column or "," in text or '""' in text:
            text = unguard(_unquoted(text))
        yield query_row(Query(None, text, times=times[number]), number)


def _check_is_no_table(source: InputFile, top: Lines) -> None:
    separators = Counter(len(_TABLE_SEPARATOR.findall(_QUOTED.sub("", line))) for _, line in top)
    for each, lines in separators.most_common(1):
        if each and 5 * lines >= 4 * len(top) and each + lines > 2:
            raise source.refusal(
                top[0][0],
                f"seems to be a table, but {quoted(top[0][1][:80])} names no known column of queries. Add a header "
                f'such as "query,doc_id,grade", or give {source.options.how_to_name("query", "NAME")}. '
                'If each line is one query, put the line "query" above them.',
            )


def _list_or_log(source: InputFile, lines: Lines) -> Iterator[Row]:
    rows = list(_ids_and_texts(source, lines))
    ids, texts = {query.key for query, *_ in rows}, {query.text for query, *_ in rows}
    if not are_ids_of_searches(ids, len(texts), source.options):
        return iter(rows)
    del source.roles["query_id"]
    source.note(
        "ids_of_searches",
        "queries repeat under new values of column 1, so these are taken to number the searches. If each is a query "
        f'of its own, add the header "id<tab>query" and give {source.options.how_to_name("query_id", "id")}.',
    )
    return (query_row(query._replace(id=None), place) for query, *_, place in rows)


def _ids_and_texts(source: InputFile, lines: Lines) -> Iterator[Row]:
    source.roles |= {"query_id": "column 1", "query": "column 2"}
    for number, line in lines:
        id_, _, text = map(str.strip, line.strip().partition("\t"))
        if text and "\t" not in text:
            is_quoted = _QUOTED.fullmatch(id_)
            yield query_row(Query(_unquoted(id_), _unquoted(text) if is_quoted else text), number)
        elif not line.startswith("#"):
            source.problem(number, "is not an id, a tab and a text. Mend it, or give the file a header.")


def _texts_and_counts(source: InputFile, lines: Lines) -> Iterator[Row]:
    source.roles |= {"query": "column 1", "weight": "column 2"}
    for number, line in lines:
        text, _, times = map(str.strip, line.rstrip().rpartition("\t"))
        if times.isdecimal() and "\t" not in text:
            yield query_row(Query(None, text, times=int(times[:18])), number)
        else:
            source.problem(number, "is not a text, a tab and a count. Mend it, or give the file a header.")


def _is_uniq_output(top: list[str]) -> bool:
    """Its counts are aligned on the right."""
    ends = {found.end(1) if (found := _COUNTED.match(line)) else None for line in top}
    return len(ends) == 1 and None not in ends and any(line.startswith(" ") for line in top)


def _counts_and_texts(source: InputFile, lines: Lines) -> Iterator[Row]:
    source.roles |= {"query": "the rest of each line", "weight": "the leading number"}
    for number, line in lines:
        if found := _COUNTED.match(line):
            yield query_row(Query(None, (found[2] or "").strip(), times=int(found[1][:18])), number)
        else:
            source.problem(number, "is not a count and a text. Mend or remove the line.")
