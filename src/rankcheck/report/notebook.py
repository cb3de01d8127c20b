"""A result in a notebook: a data frame, and a short piece of HTML."""

from collections.abc import Iterator, Sequence
from html import escape
from importlib.util import find_spec
from typing import TYPE_CHECKING

from rankcheck.report import basis, highlights, numbers, tables
from rankcheck.report.csv import query_cells
from rankcheck.report.sources import Reportable, view_of
from rankcheck.report.view import View
from rankcheck.wording import cut, printable

if TYPE_CHECKING:
    from pandas import DataFrame

_LISTED = 5
_LONGEST_TEXT = 400
# Without these classes, Jupyter would typeset the text between two dollar signs as a formula.
_OPENING = '<div class="tex2jax_ignore mathjax_ignore">'


def to_frame(result: Reportable) -> "DataFrame":
    if not find_spec("pandas"):
        raise ModuleNotFoundError("to_frame() needs pandas. Install it with: pip install pandas", name="pandas")
    from pandas import DataFrame

    header, *rows = query_cells(view_of(result))
    return DataFrame(rows, columns=header)


def to_html(result: Reportable) -> str:
    """It has no script and no style, so it follows the notebook's theme, and its size does not grow with the suite."""
    return "\n".join([_OPENING, *filter(None, _parts(view_of(result))), "</div>"])


def _parts(view: View) -> Iterator[str]:
    label, rest = view.lead
    yield f"<p><strong>{_text(label)}</strong>{_text(rest)}</p>"
    yield from (f"<p>{_text(note)}</p>" for note in view.notes)
    if view.has_scores:
        yield _table(tables.scores(view))
    if view.run.queries:
        small_print = "; ".join(filter(None, [basis.basis(view), basis.overlap(view)]))
        yield f"<p>{_text(view.title)}: {_text(small_print)}</p>"
    yield _list("Also broken", view.further_rules)
    yield _list("Failures", view.failure_lines)
    if view.comparison:
        yield _list("What changed", view.comparison.differences)
        yield _list("Why", view.comparison.causes)
        for movers in highlights.biggest_movers(view, _LISTED, _LISTED):
            yield _list(movers.title, [str(mover) for mover in movers.shown])
    else:
        metric = str(view.run.headline)
        worst = [
            f"{numbers.score(query.scores[metric])} {query.text or id_}"
            for id_, query in highlights.worst(view, _LISTED)
        ]
        yield _list(f"Worst queries by {metric}", worst)
    yield _list("Findings", [finding.message for finding in view.findings])


def _text(text: str) -> str:
    return escape(printable(cut(text, _LONGEST_TEXT)))


def _table(table: tables.Table) -> str:
    header, *rows = table
    return (
        f"<table><thead>{_row('th', header)}</thead><tbody>{''.join(_row('td', row) for row in rows)}</tbody></table>"
    )


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{_text(cell)}</{tag}>" for cell in cells) + "</tr>"


def _list(title: str, items: Sequence[str]) -> str:
    entries = "".join(f"<li>{_text(item)}</li>" for item in tables.abridged(items, _LISTED))
    return f"<p>{_text(title)}</p><ul>{entries}</ul>" if items else ""
