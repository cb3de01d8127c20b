"""Which words of a query matched a document before, and no longer do."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import orjson

from rankcheck.cluster.inspection import Body, Inspector, Token
from rankcheck.cluster.sources import values_in
from rankcheck.regression.causes import LostTerm
from rankcheck.regression.mappings import Layout
from rankcheck.suite.fields import field_uses
from rankcheck.wording import cut, quoted

_WEIGHT = re.compile(r"weight\((.*) in \d+\)", re.DOTALL)
_SYNONYM = re.compile(r"([^\s:(]+):(\S+)")
# A word that earned less of the document's score than this did not decide its rank.
_LEAST_SHARE = 0.02
_LONGEST_TEXT = 40_000


@dataclass
class Reading:
    """One side of one mover. `index` is None where that index can no longer be asked."""

    layout: Layout
    index: str | None
    body: Body
    source: Body
    explanation: Body | None = None
    asked: dict[str, list[Token]] = field(default_factory=dict)  # by field, as are the others
    held: dict[str, list[Token]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # Under constant_score or combined_fields, it names no field's terms.
        if self.explanation and not any(name in self.layout.fields for name, *_ in _weights(self.explanation, True)):
            self.explanation = None

    @cached_property
    def query_texts(self) -> dict[str, str]:
        uses = (use for use in field_uses(self.body) if use.text)
        return {name: use.text or "" for use in uses for name in self.layout.matching([use.field])}

    def texts(self, name: str) -> list[str]:
        values = (value for origin in self.layout.origins(name) for value in values_in(self.source, origin))
        return [str(value) for value in values if str(value).strip()]


class _Match(NamedTuple):
    span: range
    found: str | None  # the document's own word
    share: float  # of its score


def analyse(inspector: Inspector, readings: list[Reading]) -> None:
    """Fill in their tokens, with one call for all the texts that an analyzer is to read."""
    jobs: dict[tuple[str | None, bytes], list[tuple[dict[str, list[Token]], str, list[str]]]] = defaultdict(list)
    for reading in readings:
        for name, query in reading.query_texts.items():
            texts = reading.texts(name)
            if not (texts or reading.explanation):
                continue
            for tokens, wanted in ((reading.asked, [query]), (reading.held, texts)):
                options = reading.layout.analyze_options(
                    name, searching=tokens is reading.asked, on_index=reading.index is not None
                )
                if options and all(len(text) <= _LONGEST_TEXT for text in wanted):
                    jobs[reading.index, orjson.dumps(options)].append((tokens, name, wanted))
    for (index, analyzer), wants in jobs.items():
        found = inspector.tokens(index, orjson.loads(analyzer), {text: 0 for *_, texts in wants for text in texts})
        for tokens, name, wanted in wants:
            if all(text in found for text in wanted):
                tokens[name] = [token for text in wanted for token in found[text]]


def lost_terms(old: Reading, new: Reading) -> list[LostTerm]:
    """The costliest first."""
    lost = []
    for name in old.asked:
        if (kept := _kept_words(new, name)) is None:
            continue
        same_text = old.query_texts[name] == new.query_texts.get(name)
        for word, match in _matched_words(old, name).items():
            # Two analyzers may cut the same words differently, so they are paired by their place in the text.
            is_kept = any(one.word == word or (same_text and set(one.span) & set(match.span)) for one in kept)
            if match.share >= _LEAST_SHARE and not is_kept:
                found = f" {quoted(cut(match.found, 40))}" if match.found else ""
                sentence = f"{name}: {quoted(cut(word, 40))} no longer matches{found}{_why(old, new, name)}"
                lost.append((-match.share, LostTerm(name, sentence)))
    return [term for _, term in sorted(lost, key=lambda pair: pair[0])]


def _matched_words(reading: Reading, name: str) -> dict[str, _Match]:
    spelling = {token.term: token.word for token in reversed(reading.held.get(name, []))}
    shares = dict.fromkeys(spelling, 1.0)
    if reading.explanation:
        total = float(reading.explanation["value"]) or 1.0
        shares = {term: value / total for at, term, value in _weights(reading.explanation, False) if at == name}
    asked = sorted(reading.asked[name], key=lambda token: token.term in spelling)  # of synonyms, the one it holds
    return {word: _Match(span, spelling.get(term), shares[term]) for term, word, span in asked if term in shares}


def _kept_words(reading: Reading, name: str) -> list[Token] | None:
    """The query's words that match in this field now. None where that cannot be told."""
    if name not in reading.query_texts or reading.layout.fields[name].get("index") is False:
        return []
    if name not in reading.asked:
        return None if reading.texts(name) or reading.explanation else []
    if reading.explanation:
        terms = {term for at, term, _ in _weights(reading.explanation, True) if at == name}
        if terms - {token.term for token in reading.asked[name]}:
            return None  # fuzziness or the clause's own analyzer matched something that we cannot trace to a word
    elif name in reading.held:
        terms = set()
    else:
        return None
    terms |= {token.term for token in reading.held.get(name, [])}
    return [token for token in reading.asked[name] if token.term in terms]


def _why(old: Reading, new: Reading, name: str) -> str:
    if name not in new.layout.fields:
        return " (the field is no longer mapped)"
    if name not in new.query_texts:
        return " (the request no longer searches it)"
    for searching in (False, True):
        before, after = (side.layout.analyzer(name, searching=searching) for side in (old, new))
        if before != after:
            return f" ({'search analyzer ' * searching}{before} → {after})"
        if before and old.layout.definition("analyzer", before) != new.layout.definition("analyzer", before):
            return f" (analyzer {before} changed)"
    return " (the document changed)" if old.texts(name) != new.texts(name) else ""


def _weights(node: Mapping[str, Any], with_losers: bool) -> Iterator[tuple[str, str, float]]:
    """Field, term and score of each term in an explanation. Losers matched, in a field that was not the best."""
    if found := _WEIGHT.match(node["description"]):
        clause, value = found[1], float(node["value"])
        if clause.startswith("Synonym("):
            yield from ((name, term, value) for name, term in _SYNONYM.findall(clause[:-1]))
            return
        name, _, term = clause.partition(":")
        phrase = re.fullmatch(r'"(.*)"(?:~\d+)?', term)
        yield from ((name, one, value) for one in (phrase[1].split() if phrase else [term]))
        return
    details = node.get("details") or []
    if node["description"].startswith("max of") and details and not with_losers:
        details = [max(details, key=lambda detail: float(detail["value"]))]
    for detail in details:
        yield from _weights(detail, with_losers)
