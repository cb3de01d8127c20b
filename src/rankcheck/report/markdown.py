"""Markdown, short enough for a comment on a pull request however large the suite is."""

import html
import re
from collections.abc import Collection, Iterator, Sequence

from rankcheck.report import basis, highlights, numbers, tables
from rankcheck.report.repeated import sorted_findings
from rankcheck.report.view import Status, View
from rankcheck.runs.run import QueryResult
from rankcheck.wording import cut, printable

_ITEMS, _OTHER_MOVERS, _HITS, _LONGEST, _LONGEST_SUMMARY = 5, 3, 3, 300, 1000
_ICONS: dict[Status, str] = {
    "incomplete": "⚠️",
    "regressed": "❌",
    "failed": "❌",
    "undecided": "⏸️",
    "inconclusive": "❔",
    "unchanged": "✅",
    "improved": "✅",
    "passed": "✅",
    "measured": "📏",
}
# An underscore inside a word is no markup, and field names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[-+](?![\d.])|^#")
# What a forge turns into a mention, a reference, an emoji or a link, even when it is escaped.
_ACTIVE = re.compile(r"(?<!\w)@|@(?=[\w-]+\.\w)|[#!](?=\d)|:(?=//|[\w+-]+:)|\bwww(?=\.)", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def render(view: View) -> str:
    findings = sorted_findings(view)
    blocks = [f"### {_ICONS[view.status]} {text(view.title)}: {view.short_label}"]
    blocks += [text(sentence, _LONGEST_SUMMARY) for sentence in (view.summary, *view.notes)]
    if view.run.queries:
        blocks += _measurements(view)
    blocks.append(listed("Findings", findings.new, 2 * _ITEMS))
    blocks.append(listed(findings.repeated_title, findings.repeated, 2 * _ITEMS))
    if view.trend:
        runs = tables.recent_runs(view, 2 * _ITEMS)
        blocks.append(table(runs, words={0, len(runs[0]) - 1}))
    return "\n\n".join(filter(None, blocks)) + "\n"


def text(plain: str, longest: int = _LONGEST) -> str:
    inert = _ACTIVE.sub(rf"\g<0>{_WORD_JOINER}", printable(cut(plain, longest)).strip())
    return html.escape(_MARKUP.sub(r"\\\g<0>", inert), quote=False)


def table(cells: tables.Table, words: Collection[int] = (0,)) -> str:
    """`words` are the columns that hold no numbers."""
    header, *rows = (list(map(text, row)) for row in cells)
    alignment = ["---" if column in words else "--:" for column in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, alignment, *rows]) if rows else ""


def listed(title: str, items: Sequence[str], limit: int = _ITEMS) -> str:
    return f"**{title}**\n\n" + "\n".join(f"- {text(item)}" for item in tables.abridged(items, limit)) if items else ""


def _measurements(view: View) -> Iterator[str]:
    if view.has_scores:
        yield table(tables.scores(view))
    small_print = filter(None, [basis.basis(view), basis.overlap(view), basis.origin(view)])
    yield text("; ".join(small_print) + ".", _LONGEST_SUMMARY)
    yield listed("Also broken", view.further_rules)
    yield listed("Failures", view.failure_lines)
    if view.comparison:
        yield listed("What changed", view.comparison.differences)
        yield listed("Why", view.comparison.causes)
    yield table(tables.by_tag(view, 2 * _ITEMS))
    if view.has_scores:
        yield from _movers(view) if view.comparison else [_worst(view)]
        yield table(tables.spread(view))
    else:
        empty = [_name(id_, query) for id_, query in highlights.empty_queries(view)]
        yield listed("Newly empty queries" if view.comparison else "Queries with no hits", empty)
        yield _most_changed(view)


def _name(id_: str, query: QueryResult) -> str:
    return (query.text or id_) + ("" if query.weight is None else f" (weight {numbers.amount(query.weight)})")


def _worst(view: View) -> str:
    metric = str(view.run.headline)
    rows = [
        [_name(id_, query), numbers.score(query.scores[metric]), str(query.first_relevant or "none")]
        for id_, query in highlights.worst(view, _ITEMS)
    ]
    return table([["worst queries", metric, "first relevant rank"], *rows])


def _movers(view: View) -> Iterator[str]:
    for movers in highlights.biggest_movers(view, _ITEMS, _OTHER_MOVERS):
        rows = [[mover.text or mover.id, tables.move(view, mover), tables.reason(mover)] for mover in movers.shown]
        columns = 3 if any(reason for *_, reason in rows) else 2
        yield table([row[:columns] for row in [[movers.title, "change", "why"], *rows]], words=range(columns))


def _most_changed(view: View) -> str:
    def ranking(hits: list[highlights.Hit]) -> str:
        return "; ".join(tables.hit(view, hit) for hit in hits) or "nothing"

    rows = [
        [query.text or query.id, tables.change_of_results(query), ranking(before), ranking(after)]
        for query, before, after in highlights.most_changed(view, _ITEMS, _HITS)
    ]
    return table([["most changed queries", "change", "baseline", "candidate"], *rows], words=range(4))
