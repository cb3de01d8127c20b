"""The summary on one screen. Plain text: importing a terminal library would cost more than a small run does."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rankcheck.report import basis, highlights, numbers, tables
from rankcheck.report.repeated import sorted_findings
from rankcheck.report.view import Status, View
from rankcheck.runs.run import QueryResult
from rankcheck.wording import count, cut, printable, quoted

_MOVERS, _OTHER_MOVERS, _WORST, _CAUSES, _FAILURES, _RULES, _RUNS, _TAGS, _HITS = 3, 2, 5, 3, 5, 10, 10, 8, 3
_LONGEST_QUERY, _LONGEST_LINE = 48, 600
_RED, _GREEN, _YELLOW = 31, 32, 33
_COLOURS: dict[Status, int] = {
    "regressed": _RED,
    "failed": _RED,
    "improved": _GREEN,
    "unchanged": _GREEN,
    "passed": _GREEN,
}


def render(view: View, *, colour: bool = False) -> str:
    findings = sorted_findings(view)
    blocks = [
        _heading(view),
        *_figures(view),
        listed("Failures", view.failure_lines, _FAILURES),
        list(_explanation(view)),
        list(_queries(view)),
        [
            *listed("Findings", findings.new, len(findings.new)),
            *listed(findings.repeated_title, findings.repeated, len(findings.repeated)),
        ],
        list(_trend(view)),
    ]
    text = "\n\n".join("\n".join(printable(cut(line, _LONGEST_LINE)) for line in block) for block in blocks if block)
    word, _ = view.lead
    if colour and text.startswith(word):
        text = f"\x1b[1;{_COLOURS.get(view.status, _YELLOW)}m{word}\x1b[0m{text.removeprefix(word)}"
    return text + "\n"


def aligned(table: tables.Table, *, text_last: bool = False) -> list[str]:
    """No line for a table that has only its header."""
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    if text_last:
        widths[-1] = 0
    lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in table]
    return lines if len(lines) > 1 else []


def listed(title: str, items: Sequence[str], limit: int) -> list[str]:
    return [title, *(f"  {item}" for item in tables.abridged(items, limit))] if items else []


def _heading(view: View) -> list[str]:
    subject = ": ".join(filter(None, [view.title, basis.origin(view)]))
    if view.status == "measured":
        return [subject]
    return ["".join(view.lead), *view.notes, *listed("Also broken", view.further_rules, _RULES), subject]


def _figures(view: View) -> Iterator[list[str]]:
    if not view.run.queries:
        return
    small_print = list(filter(None, [basis.basis(view), basis.overlap(view)]))
    if view.has_scores:
        yield [*aligned(tables.scores(view)), *small_print]
        yield aligned(tables.spread(view))
    else:
        yield small_print
    yield aligned(tables.by_tag(view, _TAGS))


def _explanation(view: View) -> Iterator[str]:
    if view.comparison:
        yield from listed("What changed", view.comparison.differences, _CAUSES)
        yield from listed("Why", view.comparison.causes, _CAUSES)


def _queries(view: View) -> Iterator[str]:
    if view.has_scores:
        yield from _movers(view) if view.comparison else _worst(view)
        return
    empty = [_label(id_, query.text) + _weight(query) for id_, query in highlights.empty_queries(view)]
    yield from listed("Newly empty queries" if view.comparison else "Queries with no hits", empty, _WORST)
    yield from _most_changed(view)


def _label(id_: str, text: str | None) -> str:
    shown = quoted(cut(text or id_, _LONGEST_QUERY))
    return shown if text in (None, "", id_) else f"{cut(id_, _LONGEST_QUERY)} {shown}"


def _weight(query: QueryResult) -> str:
    return "" if query.weight is None else f", weight {numbers.amount(query.weight)}"


def _worst(view: View) -> Iterator[str]:
    metric, k = str(view.run.headline), view.run.headline.k
    worst = highlights.worst(view, _WORST)
    if worst:
        yield f"Worst queries by {metric}" + (" and weight" if view.weighted else "")
    for id_, query in worst:
        place = f"first relevant at {query.first_relevant}" if query.first_relevant else f"none relevant in the top {k}"
        score = numbers.score(query.scores[metric])
        yield f"  {score}  {_label(id_, query.text)}: {place if query.hits else 'no hits'}{_weight(query)}"


def _movers(view: View) -> Iterator[str]:
    for movers in highlights.biggest_movers(view, _MOVERS, _OTHER_MOVERS):
        yield movers.title
        for mover in movers.shown:
            yield f"  {_label(mover.id, mover.text)}: {tables.move(view, mover)}"
            if reason := tables.reason(mover):
                yield f"      {reason}"


def _most_changed(view: View) -> Iterator[str]:
    changed = highlights.most_changed(view, _MOVERS, _HITS)
    if changed:
        yield "Most changed queries (baseline | candidate)"
    for query, *sides in changed:
        yield f"  {_label(query.id, query.text)}: {tables.change_of_results(query)}"
        before, after = ([tables.hit(view, hit) for hit in hits] or ["nothing"] for hits in sides)
        width = max(map(len, before))
        yield from (
            f"      {old.ljust(width)} | {new}".rstrip() for old, new in zip_longest(before, after, fillvalue="")
        )


def _trend(view: View) -> Iterator[str]:
    if view.trend is None:
        return
    reference = view.trend.reference_created
    held = f"the reference is of {view.trend.name_at(reference)}" if reference else "there is no reference"
    yield f"History of {count(len(view.trend.runs), 'run')}; {held}"
    yield from (f"  {line}" for line in aligned(tables.recent_runs(view, _RUNS), text_last=True))
