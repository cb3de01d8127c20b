"""Markdown, short enough for a comment however large the suite is."""

from collections.abc import Iterator

from rankcheck.diagnosis.one_run.model import Losses
from rankcheck.report import numbers
from rankcheck.report.markdown import listed, table, text
from rankcheck.report.why import parts

_QUERIES, _ITEMS = 10, 10


def render(losses: Losses) -> str:
    blocks = [
        f"### {text(losses.name or losses.index)}: what {losses.metric} loses",
        text(f"{losses.summary} It is measured over {parts.basis(losses)}."),
        table(parts.reason_table(losses)),
        listed("Fix first", [str(fix) for fix in losses.fixes]),
        parts.OVERLAP if len(losses.fixes) > 1 else "",
        *(_accounts(losses) if parts.is_in_full(losses) else [_costliest(losses)]),
        listed("Findings", [finding.message for finding in losses.findings], _ITEMS),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _costliest(losses: Losses) -> str:
    queries = parts.costliest(losses, _QUERIES)
    rows = [[query.text or id_, numbers.score(query.score), query.evidence] for id_, query in queries]
    return table([["costliest queries", losses.metric, "why"], *rows], words={0, 2})


def _accounts(losses: Losses) -> Iterator[str]:
    for id_, query in parts.costliest(losses, _QUERIES):
        yield f"#### {text(parts.label(id_, query))}: {losses.metric} {numbers.score(query.score)}"
        yield table(parts.hit_table(query)[: _ITEMS + 1], words={2, 3})
        yield listed("Documents", [f"{parts.grade(one)}: {one.evidence}" for one in query.documents], _ITEMS)
