"""The tables and phrases that the formats share."""

from itertools import islice

from rankcheck.diagnosis.one_run.model import REASON_LABELS, DocumentLoss, Losses, QueryLoss, ShownHit
from rankcheck.report import numbers
from rankcheck.report.tables import Table
from rankcheck.wording import count, cut, quoted

OVERLAP = "Each gain is the most that the fix could add. They overlap, so don't add them up."


def basis(losses: Losses) -> str:
    return f"{count(losses.evaluated, 'query')} on {losses.index}{'' if losses.complete else ', and some that failed'}"


def reasons(losses: Losses) -> list[tuple[str, float, float]]:
    """Label, amount and share of each reason that costs something, the costliest first."""
    total = sum(losses.lost.values())
    costly = sorted(losses.lost.items(), key=lambda pair: -pair[1])
    return [(REASON_LABELS[reason], amount, amount / total) for reason, amount in costly if amount]


def reason_table(losses: Losses) -> Table:
    rows = [[label, numbers.score(amount), numbers.percent(share)] for label, amount, share in reasons(losses)]
    return [["relevant documents", "lost", "share"], *rows]


def costliest(losses: Losses, most: int) -> list[tuple[str, QueryLoss]]:
    return list(islice(losses.queries.items(), most))


def is_in_full(losses: Losses) -> bool:
    """Whether one query or document was asked about."""
    return any(query.documents or query.hits for query in losses.queries.values())


def label(id_: str, query: QueryLoss) -> str:
    text = quoted(cut(query.text or id_, 60))
    return text if query.text in (None, "", id_) else f"{cut(id_, 40)} {text}"


def grade(one: DocumentLoss | ShownHit) -> str:
    return "unjudged" if one.grade is None else f"grade {one.grade:g}"


def hit_table(query: QueryLoss) -> Table:
    rows = [
        [
            str(rank),
            numbers.score(hit.score),
            grade(hit),
            f"{hit.title} ({hit.document})" if hit.title else hit.document,
        ]
        for rank, hit in enumerate(query.hits, 1)
    ]
    return [["rank", "score", "judged", "hit"], *rows]
