"""The run's hits as a TREC run file."""

from rankcheck.offline.trec_export import to_trec
from rankcheck.report.view import View


def render(view: View) -> str:
    return to_trec(view.run).decode()
