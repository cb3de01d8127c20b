"""The words of a query that a document matches on one side alone."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from rankcheck.diagnosis.field_changes import Change, FieldChanges
from rankcheck.diagnosis.score_tree import Term
from rankcheck.diagnosis.side import Side
from rankcheck.diagnosis.texts import words_of
from rankcheck.wording import cut, quoted


class TermChange(NamedTuple):
    field: str
    word: str  # of the query
    found: str | None  # the document's own word
    is_gained: bool
    change: Change | None
    matched_before: bool = False  # by other terms

    @property
    def reason(self) -> str:
        what = "a new term match" if self.is_gained else "a lost term match"
        return self.change.reason if self.change else f"{what} in {self.field}"

    @property
    def _verb(self) -> str:
        if self.is_gained:
            return "now also matches" if self.matched_before else "now matches"
        return "no longer matches"

    def about_field(self) -> str:
        """`title: "kettles" no longer matches "Kettle" (english → standard)`."""
        found = f" {_word(self.found)}" if self.found else ""
        note = f" ({self.change.note})" if self.change else ""
        return f"{self.field}: {_word(self.word)} {self._verb}{found}{note}"

    def about_document(self, name: str, scores: str = "") -> str:
        """`"Fall" now matches "full" as "Fall" in title (2.5 → 25.2; fuzziness none → AUTO)`."""
        found = f" as {_word(self.found)}" if self.found and self.found.casefold() != self.word.casefold() else ""
        notes = "; ".join(filter(None, [scores, self.change and self.change.note]))
        return f"{name} {self._verb} {_word(self.word)}{found} in {self.field}{f' ({notes})' if notes else ''}"


def _word(text: str) -> str:
    return quoted(cut(text, 40))


class TermChanges:
    """For one query and one document, which matches more on the side `matching` than on `other`."""

    def __init__(
        self, matching: Side, other: Side, pair: tuple[str, str], fields: FieldChanges, is_gained: bool
    ) -> None:
        self._matching, self._other, self._fields, self._is_gained = matching, other, fields, is_gained
        self._id, self._document = pair

    def of_term(self, term: Term) -> TermChange:
        word = self._matching.query_word(self._id, self._document, term)
        found = (
            self._matching.texts.spelling(self._document, term.field, term.terms) if len(word.split()) == 1 else None
        )
        change = self._fields.behind(self._document, term.field, "term_match")
        return TermChange(term.field, word, found or " ".join(term.terms), self._is_gained, change)

    def among(self, terms: Sequence[Term], lacking: Collection[str]) -> Iterator[TermChange]:
        """Of these terms, those that match a word that the other side lacks. The costliest first."""
        for term in sorted(terms, key=lambda term: -term.value):
            if set(words_of(self._matching.query_word(self._id, self._document, term))).intersection(lacking):
                yield self.of_term(term)

    def by_analysis(self) -> Iterator[TermChange]:
        """Without explanations: the words that each side's analysis finds in the document's text."""
        mapping, options = self._matching.texts.mapping(self._document), self._matching.options[self._id]
        for field in mapping.matching(options.text_fields):
            if not (change := self._fields.behind(self._document, field, "term_match")):
                continue
            matched, kept = self._matched_words(self._matching, field), self._matched_words(self._other, field)
            if matched is None or kept is None or self._other.options[self._id].values(field, "fuzziness"):
                continue
            kept_words = {word for words in kept for word in words.split()}
            for word, found in matched.items():
                if not kept_words.intersection(word.split()):
                    yield TermChange(field, word, found, self._is_gained, change)

    def _matched_words(self, side: Side, field: str) -> dict[str, str] | None:
        """Each word of the query that the field holds, with the document's own word. None if it cannot be told."""
        options, mapping, document = side.options[self._id], side.texts.mapping(self._document), self._document
        if not options.of_field(field) or mapping.fields.get(field, {"index": False}).get("index") is False:
            return {} if mapping.mappings else None
        if (query := options.text(field)) is None or options.values(field, "analyzer"):
            return None
        # Where the side cannot be asked, today's document stands in for its own.
        holder = side if side.live else self._other if side is self._matching else self._matching
        values = holder.texts.values(document, field)
        asked = side.texts.tokens(document, field, [query], searching=True)
        held = None if values is None else side.texts.tokens(document, field, values)
        if asked is None or held is None:
            return None
        spelling = {token.term: token.word for token in reversed(held)}
        matched = (token.term for token in asked if token.term in spelling)
        return {side.texts.query_word(document, field, query, [term]): spelling[term] for term in matched}
