"""Markdown, short enough for a comment on a pull request however large the suite is."""

import html
import re
from collections.abc import Sequence

from rankcheck.report import numbers, tables
from rankcheck.report.view import View
from rankcheck.wording import cut, printable

_ITEMS, _LONGEST, _LONGEST_SUMMARY = 5, 300, 1000
_ICONS = {"incomplete": "⚠️", "regressed": "❌", "failed": "❌", "inconclusive": "❔", "measured": "📏"}
# An underscore inside a word is no markup, and field names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[-+](?![\d.])|^#")
# What a forge turns into a mention, a reference, an emoji or a link, even when it is escaped.
_ACTIVE = re.compile(r"(?<!\w)@|@(?=[\w-]+\.\w)|[#!](?=\d)|:(?=//|[\w+-]+:)|\bwww(?=\.)", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def render(view: View) -> str:
    blocks = [
        f"### {_ICONS.get(view.status, '✅')} {_text(view.title)}: {view.status}",
        _text(view.summary, _LONGEST_SUMMARY),
    ]
    if view.run.queries:
        blocks += [_table(tables.scores(view)), _text(f"{view.basis}; {view.origin}.")]
        blocks.append(_listed("Also broken", view.further_rules))
        blocks.append(_listed("Failures", view.failure_lines))
        if view.comparison:
            blocks += [_listed("What changed", view.comparison.differences), _listed("Why", view.comparison.causes)]
        blocks.append(_movers(view) if view.comparison else _worst(view))
        blocks.append(_table(tables.spread(view)))
    blocks.append(_listed("Findings", [finding.message for finding in view.findings], 2 * _ITEMS))
    if view.trend:
        blocks.append(_table(tables.recent_runs(view, 2 * _ITEMS), words={0, 3}))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _text(text: str, longest: int = _LONGEST) -> str:
    text = _ACTIVE.sub(rf"\g<0>{_WORD_JOINER}", printable(cut(text, longest)).strip())
    return html.escape(_MARKUP.sub(r"\\\g<0>", text), quote=False)


def _table(table: tables.Table, words: set[int] | None = None) -> str:
    """`words` are the columns that hold no numbers."""
    header, *rows = (list(map(_text, row)) for row in table)
    alignment = ["---" if column in (words or {0}) else "--:" for column in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, alignment, *rows]) if rows else ""


def _listed(title: str, items: Sequence[str], limit: int = _ITEMS) -> str:
    return f"**{title}**\n\n" + "\n".join(f"- {_text(item)}" for item in tables.abridged(items, limit)) if items else ""


def _worst(view: View) -> str:
    metric = str(view.run.headline)
    rows = [
        [query.text or id_, numbers.score(query.scores[metric]), str(query.first_relevant or "none")]
        for id_, query in view.worst(_ITEMS)
    ]
    return _table([["worst queries", metric, "first relevant rank"], *rows])


def _movers(view: View) -> str:
    title, movers = view.biggest_movers(_ITEMS)
    rows = [[mover.text or mover.id, tables.move(mover), mover.evidence] for mover in movers]
    table = [[title, "change", "why"], *rows]
    return _table(table if any(mover.evidence for mover in movers) else [row[:2] for row in table], words={0, 1, 2})
