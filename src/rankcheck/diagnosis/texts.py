"""The field values and tokens of one side. They are asked for one by one, and fetched together."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from typing import Any, TypeVar

import orjson

from rankcheck.cluster.hits import values_in
from rankcheck.cluster.inspection import Inspector, Token
from rankcheck.querydsl.mappings import IndexMapping
from rankcheck.runs.rankings import Summary
from rankcheck.runs.target import Target

_LONGEST_TEXT = 40_000
_WORD = re.compile(r"\w(?:\S*\w)?")
_LEAST_LIKENESS = 0.5

T = TypeVar("T")


class Texts:
    """Each question is answered with None until `fetch` has been called, and after that if it cannot be told."""

    def __init__(self, inspector: Inspector, target: Target, *, live: bool = True) -> None:
        """An index that is not `live` has no documents, and analyses by the settings stored in its run."""
        self._inspector, self._live = inspector, live
        self._mappings = {name: state.index_mapping() for name, state in target.indices.items()}
        self._main_index = max(target.indices, key=lambda name: target.indices[name].documents or 0, default="")
        self.indices: dict[str, str] = {}  # by document, where it is known
        self._sources: dict[tuple[str, str], Summary | None] = {}
        self._tokens: dict[tuple[str, bytes, str], list[Token] | None] = {}
        self._analyzers: dict[tuple[str, str, bool], bytes | None] = {}
        self._wanted_sources: set[tuple[str, str]] = set()
        self._wanted_tokens: dict[tuple[str, bytes], dict[str, None]] = defaultdict(dict)

    @property
    def mapping_unread(self) -> bool:
        return any(mapping.mappings is None for mapping in self._mappings.values())

    def _index(self, document: str) -> str:
        return index if (index := self.indices.get(document)) in self._mappings else self._main_index

    def mapping(self, document: str) -> IndexMapping:
        return self._mappings.get(self._index(document)) or IndexMapping(None)

    def values(self, document: str, field: str) -> list[Any] | None:
        mapping = self.mapping(document)
        origins = mapping.origins(field if mapping.mappings else field.removesuffix(".keyword"))
        keys = [(document, origin) for origin in origins]
        if self._live:
            self._wanted_sources.update(key for key in keys if key not in self._sources)
        if any(self._sources.get(key) is None for key in keys):
            return None
        return [value for key in keys for value in values_in(self._sources[key] or {}, key[1])]

    def tokens(self, document: str, field: str, texts: Sequence[Any], *, searching: bool = False) -> list[Token] | None:
        """As the index of this document reads these texts in this field."""
        index = self._index(document)
        if (index, field, searching) not in self._analyzers:
            options = self.mapping(document).analyze_options(field, searching=searching, on_index=self._live)
            self._analyzers[index, field, searching] = orjson.dumps(options) if options else None
        analyzer, texts = self._analyzers[index, field, searching], [str(text) for text in texts if str(text).strip()]
        if analyzer is None or any(len(text) > _LONGEST_TEXT for text in texts):
            return None
        if wanted := [text for text in texts if (index, analyzer, text) not in self._tokens]:
            self._wanted_tokens[index, analyzer].update(dict.fromkeys(wanted))
        found = [self._tokens.get((index, analyzer, text)) for text in texts]
        return None if None in found else [token for tokens in found for token in tokens or []]

    def spelling(self, document: str, field: str, terms: Sequence[str]) -> str | None:
        """The document's own word for one of these terms."""
        if (values := self.values(document, field)) is None:
            return None
        words = (word for value in values for word in _WORD.findall(str(value)))
        if plain := next((word for word in words if word.casefold() in terms), None):
            return str(plain)
        found = (token.word for token in self.tokens(document, field, values) or [] if token.term in terms)
        return next(found, None)

    def query_word(self, document: str, field: str, query: str, terms: Sequence[str]) -> str:
        """The words of the query that led to these terms, or the terms themselves where that cannot be told."""
        words = list(_WORD.finditer(query))
        tokens = self.tokens(document, field, [query], searching=True)
        spans = [(token.term, token.span) for token in tokens or []]
        if tokens is None:
            spans = [(word[0].casefold(), _span(query, word)) for word in words]
        traced = [span for term in terms if (span := _nearest(term, spans)) is not None]
        covered = [word[0] for word in words if any(_overlap(_span(query, word), span) for span in traced)]
        return " ".join(dict.fromkeys(covered) or terms)

    def fetch(self) -> bool:
        """Whether anything had been asked for."""
        sources, self._wanted_sources = self._wanted_sources, set()
        tokens, self._wanted_tokens = self._wanted_tokens, defaultdict(dict)
        if sources:
            held = self._inspector.sources({document for document, _ in sources}, {field for _, field in sources})
            self._sources |= {key: held.get(key[0]) for key in sources}
        for (index, analyzer), texts in tokens.items():
            found = self._inspector.tokens(index if self._live else None, orjson.loads(analyzer), texts)
            self._tokens |= {(index, analyzer, text): found.get(text) for text in texts}
        return bool(sources or tokens)


def with_texts(work: Callable[[], T], *sides: Texts) -> T:
    """Repeats the work until it has all the values and tokens that it asks for."""
    while True:
        result = work()
        fetched = [side.fetch() for side in sides]
        if not any(fetched):
            return result


def words_of(text: str) -> list[str]:
    return _WORD.findall(text)


def _nearest(term: str, spans: list[tuple[str, range]]) -> range | None:
    """A fuzzy or prefix clause matches terms that are only like those of the query."""
    for other, span in spans:
        if other == term:
            return span
    likeness = {span: SequenceMatcher(None, term, other).ratio() for other, span in spans}
    best = max(likeness, key=likeness.__getitem__, default=None)
    return best if best is not None and likeness[best] >= _LEAST_LIKENESS else None


def _span(query: str, word: re.Match[str]) -> range:
    """In bytes of UTF-16, as tokens count."""
    return range(*(len(query[:end].encode("utf-16-le", "replace")) for end in word.span()))


def _overlap(one: range, other: range) -> bool:
    return one.start < other.stop and other.start < one.stop
