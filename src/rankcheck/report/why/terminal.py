"""Plain text, on one screen unless a query or a document was asked about."""

from collections.abc import Iterator

from rankcheck.diagnosis.one_run.model import Losses, QueryLoss
from rankcheck.report import numbers, tables
from rankcheck.report.terminal import aligned, listed
from rankcheck.report.why import parts
from rankcheck.wording import count, cut, printable

_QUERIES, _ACCOUNTS, _SCORE_PARTS, _LONGEST_LINE = 5, 20, 8, 600


def render(losses: Losses) -> str:
    blocks = [[losses.summary, f"{losses.name}: {parts.basis(losses)}".removeprefix(": ")]]
    blocks.append(aligned(parts.reason_table(losses)))
    blocks.append(listed("Fix first", [str(fix) for fix in losses.fixes], len(losses.fixes)))
    if parts.is_in_full(losses):
        blocks += [list(_account(losses, *entry)) for entry in parts.costliest(losses, _ACCOUNTS)]
        if (rest := len(losses.queries) - _ACCOUNTS) > 0:
            blocks.append([f"The JSON holds {count(rest, 'more query')}."])
    else:
        blocks.append(list(_costliest(losses)))
    blocks.append(listed("Findings", [finding.message for finding in losses.findings], len(losses.findings)))
    lines = ("\n".join(printable(cut(line, _LONGEST_LINE)) for line in block) for block in blocks if block)
    return "\n\n".join(lines) + "\n"


def _heading(losses: Losses, id_: str, query: QueryLoss) -> str:
    return f"{parts.label(id_, query)}: {losses.metric} {numbers.score(query.score)}"


def _costliest(losses: Losses) -> Iterator[str]:
    if losses.queries:
        yield (
            f"Costliest of the {count(len(losses.queries), 'query')} that lose"
            if len(losses.queries) > 1
            else "The query that loses"
        )
    for id_, query in parts.costliest(losses, _QUERIES):
        yield f"  {_heading(losses, id_, query)}"
        yield f"      {query.evidence}"


def _account(losses: Losses, id_: str, query: QueryLoss) -> Iterator[str]:
    yield _heading(losses, id_, query)
    yield from (f"  {line}" for line in aligned(parts.hit_table(query), text_last=True) or ["no hits"])
    for document in query.documents:
        yield f"  {parts.grade(document)}: {document.evidence}"
        yield from (f"      {part}" for part in tables.abridged(document.score_parts, _SCORE_PARTS))
