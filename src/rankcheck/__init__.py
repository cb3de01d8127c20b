"""Measure Elasticsearch search quality, and catch and explain regressions."""

from importlib import import_module
from typing import TYPE_CHECKING

from rankcheck.errors import ClusterError, InputError, RankcheckError, SandboxError

# Eager and cheap: the function must replace the subpackage of the same name.
from rankcheck.sandbox import Engine, sandbox

if TYPE_CHECKING:
    from rankcheck.api.metrics import (
        DiscountedCumulativeGain,
        ExpectedReciprocalRank,
        MeanReciprocalRank,
        Precision,
        Recall,
    )
    from rankcheck.api.request import RankEvalRequest, RatedDocument, RatedRequest, Template
    from rankcheck.api.response import RankEvalResponse
    from rankcheck.cluster.client import Cluster
    from rankcheck.findings import Finding
    from rankcheck.history import History
    from rankcheck.offline.scoring import score
    from rankcheck.offline.trec_export import to_trec
    from rankcheck.offline.unrated import write_unrated
    from rankcheck.regression.compare import compare
    from rankcheck.regression.comparison import Comparison
    from rankcheck.regression.live import compare_live
    from rankcheck.report.formats import render_report, write_report
    from rankcheck.run import Run
    from rankcheck.scoring.crosscheck import cross_check
    from rankcheck.scoring.mrr import mean_reciprocal_rank
    from rankcheck.suite.judgments import read_judgments
    from rankcheck.suite.model import Case, Suite
    from rankcheck.trial.trial import try_mapping

# Imported on first use, so that a program pays only for what it needs.
_HOMES = {
    "Case": "suite.model",
    "Cluster": "cluster.client",
    "Comparison": "regression.comparison",
    "DiscountedCumulativeGain": "api.metrics",
    "ExpectedReciprocalRank": "api.metrics",
    "Finding": "findings",
    "History": "history",
    "MeanReciprocalRank": "api.metrics",
    "Precision": "api.metrics",
    "RankEvalRequest": "api.request",
    "RankEvalResponse": "api.response",
    "RatedDocument": "api.request",
    "RatedRequest": "api.request",
    "Recall": "api.metrics",
    "Run": "run",
    "Suite": "suite.model",
    "Template": "api.request",
    "compare": "regression.compare",
    "compare_live": "regression.live",
    "cross_check": "scoring.crosscheck",
    "mean_reciprocal_rank": "scoring.mrr",
    "read_judgments": "suite.judgments",
    "render_report": "report.formats",
    "score": "offline.scoring",
    "to_trec": "offline.trec_export",
    "try_mapping": "trial.trial",
    "write_report": "report.formats",
    "write_unrated": "offline.unrated",
}

__all__ = [
    "Case",
    "Cluster",
    "ClusterError",
    "Comparison",
    "DiscountedCumulativeGain",
    "Engine",
    "ExpectedReciprocalRank",
    "Finding",
    "History",
    "InputError",
    "MeanReciprocalRank",
    "Precision",
    "RankEvalRequest",
    "RankEvalResponse",
    "RankcheckError",
    "RatedDocument",
    "RatedRequest",
    "Recall",
    "Run",
    "SandboxError",
    "Suite",
    "Template",
    "compare",
    "compare_live",
    "cross_check",
    "mean_reciprocal_rank",
    "read_judgments",
    "render_report",
    "sandbox",
    "score",
    "to_trec",
    "try_mapping",
    "write_report",
    "write_unrated",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'rankcheck' has no attribute {name!r}")
        return getattr(import_module(f"rankcheck.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
