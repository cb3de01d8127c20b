"""The summary on one screen. Plain text: importing a terminal library would cost more than a small run does."""

from collections.abc import Iterator, Sequence

from rankcheck.report import numbers, tables
from rankcheck.report.view import View
from rankcheck.wording import count, cut, printable, quoted

_MOVERS, _WORST, _CAUSES, _FAILURES, _RULES, _RUNS = 3, 5, 3, 5, 10, 10
_LONGEST_QUERY, _LONGEST_LINE = 48, 600
_COLOURS = {"incomplete": 33, "inconclusive": 33, "regressed": 31, "failed": 31}
_GREEN = 32


def render(view: View, *, colour: bool = False) -> str:
    blocks = [_heading(view)]
    if view.run.queries:
        blocks += [[*_aligned(tables.scores(view)), view.basis], _aligned(tables.spread(view))]
        blocks.append(_listed("Also broken", view.further_rules, _RULES))
    blocks += [
        _listed("Failures", view.failure_lines, _FAILURES),
        list(_explanation(view) if view.comparison else _worst(view)),
        _listed("Findings", [finding.message for finding in view.findings], len(view.findings)),
        list(_trend(view)),
    ]
    text = "\n\n".join("\n".join(printable(cut(line, _LONGEST_LINE)) for line in block) for block in blocks if block)
    word = view.status.upper()
    if colour and text.startswith(word):
        text = f"\x1b[1;{_COLOURS.get(view.status, _GREEN)}m{word}\x1b[0m{text.removeprefix(word)}"
    return text + "\n"


def _heading(view: View) -> list[str]:
    subject = ": ".join(filter(None, [view.title, view.origin]))
    if view.status == "measured":
        return [subject]
    return [f"{view.status.upper()}  {view.summary}", subject]


def _label(id_: str, text: str | None) -> str:
    shown = quoted(cut(text or id_, _LONGEST_QUERY))
    return shown if text in (None, "", id_) else f"{cut(id_, _LONGEST_QUERY)} {shown}"


def _aligned(table: tables.Table, *, text_last: bool = False) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    if text_last:
        widths[-1] = 0
    return ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in table]


def _listed(title: str, items: Sequence[str], limit: int) -> list[str]:
    return [title, *(f"  {item}" for item in tables.abridged(items, limit))] if items else []


def _worst(view: View) -> Iterator[str]:
    metric, k = str(view.run.headline), view.run.headline.k
    worst = view.worst(_WORST)
    if worst:
        yield f"Worst queries by {metric}"
    for id_, query in worst:
        place = f"first relevant at {query.first_relevant}" if query.first_relevant else f"none relevant in the top {k}"
        score = numbers.score(query.scores[metric])
        yield f"  {score}  {_label(id_, query.text)}: {place if query.hits else 'no hits'}"


def _explanation(view: View) -> Iterator[str]:
    assert view.comparison
    yield from _listed("What changed", view.comparison.differences, _CAUSES)
    yield from _listed("Why", view.comparison.causes, _CAUSES)
    title, movers = view.biggest_movers(_MOVERS)
    if movers:
        yield title
    for mover in movers:
        yield f"  {_label(mover.id, mover.text)}: {tables.move(mover)}"
        if mover.evidence:
            yield f"      {mover.evidence}"


def _trend(view: View) -> Iterator[str]:
    if view.trend is None:
        return
    reference = view.trend.reference_created
    held = f"the reference is of {numbers.moment(reference)}" if reference else "there is no reference"
    yield f"History of {count(len(view.trend.runs), 'run')}; {held}"
    yield from (f"  {line}" for line in _aligned(tables.recent_runs(view, _RUNS), text_last=True))
