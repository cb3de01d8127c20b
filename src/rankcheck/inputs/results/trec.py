"""TREC results (`query Q0 document rank score tag`) and MS MARCO's (`query document rank`), streamed.

A block of regular lines is split in one call and read by column. Any other block is read line by line.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import compress, groupby, pairwise
from math import inf, isfinite
from operator import neg
from urllib.parse import quote

import orjson

from rankcheck.errors import InputError
from rankcheck.files import StrPath, decode
from rankcheck.findings import Finding
from rankcheck.inputs.results.values import by_rank, by_score
from rankcheck.runs.rankings import Ranking
from rankcheck.wording import quoted

MAX_LINE = 1 << 20

_CONTENT_LINE = re.compile(rb"^[ \t]*+([^#\s].*)", re.MULTILINE)
_FIRST_LINE = re.compile(rb"\S+\s+(?:\S+\s+\S+\s+[\d.]+\s+[-+]?[\d.]\S*(?:\s.*)?|\S+\s+[-+]?[\d.]\S*\s*)")
_BREAKS_A_LINE = re.compile(r"[\s\x00-\x1f]|^#")


def trec_id(id_: str) -> str:
    """The format has no quoting, so white space and a leading # are percent-encoded."""
    return _BREAKS_A_LINE.sub(lambda found: quote(found[0]), id_)


def first_line(block: bytes) -> list[bytes] | None:
    """The columns of the first line that is no comment, if it is in one of these formats."""
    found = _CONTENT_LINE.search(block)
    if not found or found[1].startswith((b"{", b"[")) or not _FIRST_LINE.fullmatch(found[1]):
        return None
    return found[1].split()


def read_lines(blocks: Iterable[bytes], first: list[bytes], depth: int, path: StrPath) -> dict[str, Ranking]:
    reader = _Reader(first, depth, path)
    for block in _whole_lines(blocks, path):
        reader.read(block)
    return reader.rankings()


def order_findings(head: bytes, path: StrPath) -> list[Finding]:
    """As in trec_eval, the score decides. Say so if, in the first lines, that turns every ranking upside down."""
    lines = [cells for line in head.split(b"\n")[:-1] if len(cells := line.split()) >= 5 and cells[3].isdigit()]
    with suppress(ValueError):  # a faulty line is reported where it is read
        hits = sorted((cells[0], int(cells[3]), float(cells[4])) for cells in lines)
        steps = [after[2] - one[2] for one, after in pairwise(hits) if one[0] == after[0] and one[1] < after[1]]
        if steps and min(steps) >= 0 < max(steps):
            message = (
                f"{path}: scores rise down the ranks, and hits are ordered by falling score, as in trec_eval. "
                "If they are distances, negate them."
            )
            return [Finding(code="scores_rise", message=message)]
    return []


def _whole_lines(blocks: Iterable[bytes], path: StrPath) -> Iterator[bytes]:
    rest = b""
    for block in blocks:
        whole, newline, rest = (rest + block).rpartition(b"\n")
        if len(rest) > MAX_LINE:
            raise InputError(f"{path}: has a line longer than the limit of {MAX_LINE >> 20} MB. Check the file.")
        yield whole + newline
    yield rest + b"\n"


def _numbers(cells: list[bytes]) -> list[float]:
    """Plain decimals, as nearly all scores are, are read several times faster as one JSON list."""
    listed = b",".join(cells)
    if listed.translate(None, b"0123456789-") == b",".join([b"."] * len(cells)):
        with suppress(orjson.JSONDecodeError):  # such as .5
            return list(orjson.loads(b"[" + listed + b"]"))
    return list(map(float, cells))


class _Reader:
    def __init__(self, first: list[bytes], depth: int, path: StrPath) -> None:
        self.depth, self.path, self.lines = depth, path, 0
        self.width = min(len(first), 6)
        self.tag = first[5] if self.width == 6 else None
        self.document_at, self.score_at = (1, 2) if self.width == 3 else (2, 4)
        # Ranks are negated, so that higher is always better.
        self.has_ranks = self.width == 3 and first[2].isdigit()
        self.kept: dict[bytes, list[tuple[float, bytes]]] = defaultdict(list)
        self.floors: dict[bytes, float] = {}  # a lower score can no longer reach the query's top

    def read(self, block: bytes) -> None:
        count = block.count(b"\n")
        queries, documents, scores = self._by_column(block, count) or self._by_line(block)
        self.lines += count
        if self.has_ranks:
            scores = list(map(neg, scores))
        start = 0
        for query, same in groupby(queries):
            end = start + len(list(same))
            if start and end - start <= self.depth and end < len(queries):
                break  # short lists, or shuffled lines
            self._add_many(query, scores[start:end], documents[start:end])
            start = end
        self._add_each(queries[start:], scores[start:], documents[start:])

    def _by_column(self, block: bytes, count: int) -> tuple[list[bytes], list[bytes], list[float]] | None:
        step = self.width
        if step == 6:
            # Q0 and the tag, each in its column on every line, show that no line is short or long.
            cells = block.split()
            marks = [cells[1::step], cells[5::step]]
            if cells[5:6] != [self.tag]:
                return None
        else:
            cells, step = block.replace(b"\n", b" | ").split(), step + 1
            marks = [cells[step - 1 :: step]]
        if not count or len(cells) != step * count or any(mark.count(mark[0]) != count for mark in marks):
            return None
        try:
            scores = _numbers(cells[self.score_at :: step])
        except ValueError:
            return None
        return (cells[::step], cells[self.document_at :: step], scores) if isfinite(sum(scores)) else None

    def _by_line(self, block: bytes) -> tuple[list[bytes], list[bytes], list[float]]:
        queries, documents, scores = [], [], []
        for number, line in enumerate([] if block.isspace() else block.split(b"\n"), self.lines + 1):
            cells = line.split()
            if not cells or cells[0].startswith(b"#"):
                continue
            if len(cells) < self.width or len(cells) > self.width == 3:
                raise self._error(number, f"has {len(cells)} columns, where the first line has {self.width}")
            try:
                score = float(cells[self.score_at])
            except ValueError:
                score = inf
            if not isfinite(score):
                raise self._error(number, f"column {self.score_at + 1} is not a finite number")
            if self.width > 3 and not cells[3].replace(b".", b"").lstrip(b"-").isdigit():
                raise self._error(number, "column 4 is not a rank, so an id may hold a space")
            if self.tag is not None and cells[5] != self.tag:
                tags = " and ".join(quoted(tag.decode(errors="replace")) for tag in (self.tag, cells[5]))
                raise InputError(f"{self.path}, line {number}: there are two run tags, {tags}. Keep one run in a file.")
            queries.append(cells[0])
            documents.append(cells[self.document_at])
            scores.append(score)
        return queries, documents, scores

    def _error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {cause}. Mend or remove the line.")

    def _add_many(self, query: bytes, scores: list[float], documents: list[bytes]) -> None:
        falling = sorted(scores, reverse=True)
        floor = falling[min(self.depth, len(scores)) - 1]
        if falling == scores and falling[self.depth : self.depth + 1] != [floor]:
            self.kept[query] += zip(scores[: self.depth], documents, strict=False)
        else:
            self.kept[query] += compress(zip(scores, documents, strict=True), map(floor.__le__, scores))
        self._prune(query)

    def _add_each(self, queries: list[bytes], scores: list[float], documents: list[bytes]) -> None:
        kept, floor, most = self.kept, self.floors.get, 2 * self.depth
        for query, score, document in zip(queries, scores, documents, strict=True):
            if score >= floor(query, -inf):
                (pairs := kept[query]).append((score, document))
                if len(pairs) > most:
                    self._prune(query)

    def _prune(self, query: bytes) -> None:
        pairs = self.kept[query]
        if len(pairs) > self.depth:
            pairs.sort(reverse=True)
            del pairs[self.depth :]
            self.floors[query] = pairs[-1][0]

    def rankings(self) -> dict[str, Ranking]:
        kept = {query: pairs for query, pairs in self.kept.items() if not query.startswith(b"#")}
        names = b"\n".join(b"\n".join([query, *(id_ for _, id_ in pairs)]) for query, pairs in kept.items())
        texts, rankings = iter(decode(names, self.path).split("\n")), {}
        for pairs in kept.values():
            query = next(texts)
            scored = [(-score if self.has_ranks else score, next(texts)) for score, _ in pairs]
            try:
                rankings[query] = by_rank(scored, self.depth, query) if self.has_ranks else by_score(scored, self.depth)
            except InputError as error:
                raise InputError(f"{self.path}: {error}") from None
        return rankings
