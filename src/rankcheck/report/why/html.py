"""One self-contained page, without a script."""

from rankcheck.diagnosis.one_run.model import REASON_LABELS, Losses
from rankcheck.report.html import render_page
from rankcheck.report.why import parts

_QUERIES = 500


def render(losses: Losses) -> str:
    queries = parts.costliest(losses, _QUERIES)
    return render_page("why.html.j2", losses=losses, parts=parts, queries=queries, labels=REASON_LABELS)
