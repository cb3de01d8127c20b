"""The outcome of comparing two runs."""

from typing import Literal

from pydantic import Field

from rankcheck.findings import Finding
from rankcheck.run import BrokenRule, Run, Stored

Verdict = Literal["regressed", "improved", "unchanged", "inconclusive"]
CauseCode = Literal["missing", "no_longer_matches", "lost_term", "outranked", "tie", "shard_statistics", "unknown"]


class MetricChange(Stored):
    """Over the queries that both runs scored. The numbers are None where there is none."""

    baseline: float | None
    candidate: float | None
    change: float | None
    p_value: float | None
    interval: tuple[float, float] | None  # 95%
    better: int
    worse: int
    same: int


class Mover(Stored):
    """A query whose score changed. `metric` is the headline, or else the first metric that moved."""

    id: str
    text: str | None
    metric: str
    baseline: float
    candidate: float
    change: float
    unstable: bool = False
    document: str | None = None  # the relevant document whose move explains the change
    baseline_rank: int | None = None  # None where it does not match, or lies deeper than was looked
    candidate_rank: int | None = None
    ranks: str = ""  # the two in words: "1 → 85"
    cause: CauseCode = "unknown"
    evidence: str = ""


class Comparison(Stored):
    verdict: Verdict
    passed: bool
    complete: bool  # both runs are
    summary: str  # the verdict in a sentence
    paired: int  # queries that both runs scored
    metrics: dict[str, MetricChange]  # the first is the headline
    tags: dict[str, dict[str, MetricChange]] = {}
    broken_rules: list[BrokenRule] = []
    causes: list[str] = []  # the tally of causes, in sentences, commonest first
    differences: list[str] = []  # in request, mapping, analysis and shard count, in sentences
    movers: list[Mover] = []  # worst first
    only_in_baseline: list[str] = []
    only_in_candidate: list[str] = []
    findings: list[Finding] = []
    baseline: Run = Field(exclude=True)  # rescored under the candidate's judgments
    candidate: Run = Field(exclude=True)
