"""RankLib and LETOR: `grade qid:N features # document text`, with query texts in `# qid:N: text` lines."""

import re
from collections import defaultdict
from collections.abc import Iterator

from rankcheck.inputs.input_file import InputFile
from rankcheck.inputs.readers.rows import Query, Row

_START = re.compile(r"-?[\d.]+\s+qid:\S+\s*(?:#|\d+:|$)")
_HEADING = re.compile(r"#\s*qid:\s*([^\s:]+):\s*(.*?)(?:\*[\d.]+)?")
_LINE = re.compile(r"(\S+)\s+qid:([^\s#]+)[^#]*#\s*(?:docid\s*=\s*(\S+).*|(\S+)\s*(.*))")


def is_ranklib(top: list[str]) -> bool:
    return any(map(_START.match, top))


def read_ranklib(source: InputFile) -> Iterator[Row]:
    source.roles |= {"query_id": "qid", "document": "the word after #", "grade": "column 1"}
    texts: dict[str, str] = {}
    remarks: dict[str, set[str]] = defaultdict(set)
    lines = []
    for number, line in source.filled_lines:
        if (line := line.strip()).startswith("#"):
            if heading := _HEADING.fullmatch(line):
                texts[heading[1]] = heading[2].strip()
        elif found := _LINE.fullmatch(line):
            lines.append((found[2], found[3] or found[4], found[1], number))
            remarks[found[2]].add(found[5] or "")
        else:
            source.problem(number, "is not of the form `grade qid:N # document`. Mend or remove the line.")
    # What follows the document is the query's text in some files, and the document's title in others.
    if all(len(said) == 1 for said in remarks.values()):
        texts = {id_: said.pop() for id_, said in remarks.items()} | texts
    queries = {id_: Query(id_, texts.get(id_) or None) for id_ in remarks}
    return ((queries[id_], document, grade, None, number) for id_, document, grade, number in lines)
