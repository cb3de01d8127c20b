"""Things a reader should know before trusting a score."""

from collections.abc import Collection

from pydantic import BaseModel, ConfigDict

from rankcheck.wording import count, some


class Finding(BaseModel):
    """`code` is stable, for programs. `queries` and `documents` list in full the ids that `message` abridges."""

    model_config = ConfigDict(defer_build=True)

    code: str
    message: str
    queries: list[str] = []
    documents: list[str] = []


def about_queries(code: str, ids: Collection[str], phrase: str, noun: str = "query") -> list[Finding]:
    """The finding "3 queries PHRASE: a, b, c.", or none if there are no ids."""
    if not ids:
        return []
    return [Finding(code=code, message=f"{count(len(ids), noun)} {phrase}: {some(ids)}.", queries=list(ids))]


def not_checked(check: str, why: str) -> Finding:
    return Finding(code="check_not_made", message=f"Not checked: {check}, because {why}.")
