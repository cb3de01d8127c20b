"""Things a reader should know before trusting a score."""

from pydantic import BaseModel, ConfigDict


class Finding(BaseModel):
    """`code` is stable, for programs. `queries` and `documents` list in full the ids that `message` abridges."""

    model_config = ConfigDict(defer_build=True)

    code: str
    message: str
    queries: list[str] = []
    documents: list[str] = []
