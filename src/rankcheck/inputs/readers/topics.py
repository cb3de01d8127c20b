"""TREC topics, in the older SGML or in XML. The query is a topic's `query`, or else its `title`."""

import html
import re
from collections.abc import Iterator

from rankcheck.inputs.input_file import InputFile
from rankcheck.inputs.readers.rows import Query, Row, query_row

_TOPIC = re.compile(r"<top(?:ic)?(?:\s[^<>]*)?>", re.IGNORECASE)
_NUMBER = re.compile(r"""\b(?:number|num|id)\s*=\s*["']?([^\s"'>]+)|<num(?:ber)?>\s*(?:Number:)?\s*([^\s<]+)""", re.I)
_TEXTS = {tag: re.compile(rf"<{tag}>\s*(?:Topic:)?([^<]*)", re.IGNORECASE) for tag in ("query", "title")}


def is_topics(source: InputFile) -> bool:
    top = "" if source.is_workbook else source.text[:10_000]
    return top.lstrip().startswith("<") and bool(_TOPIC.search(top))


def read_topics(source: InputFile) -> Iterator[Row]:
    text, line, counted = source.text, 1, 0
    starts = [found.start() for found in _TOPIC.finditer(text)]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        line, counted, topic = line + text.count("\n", counted, start), start, text[start:end]
        number = _NUMBER.search(topic)
        tag, words = next(((tag, found[1]) for tag, one in _TEXTS.items() if (found := one.search(topic))), ("", ""))
        if not (number and words.strip()):
            source.problem(line, "the topic needs a number, and a <title> or a <query>. Add them.")
            continue
        source.roles |= {"query_id": "the topic's number", "query": f"<{tag}>"}
        # Topic 051 is 51 in its qrels.
        id_ = re.sub(r"^0+(?=\d+$)", "", number[1] or number[2])
        yield query_row(Query(id_, " ".join(html.unescape(words).split())), line)
