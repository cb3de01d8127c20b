from .api.metrics import (
    AnyMetric,
    DiscountedCumulativeGain,
    ExpectedReciprocalRank,
    MeanReciprocalRank,
    Precision,
    Recall,
)
from .api.request import RankEvalRequest, RatedDocument, RatedRequest, Template
from .api.response import (
    DcgDetails,
    DocumentKey,
    ErrDetails,
    Hit,
    MetricDetails,
    PrecisionDetails,
    QueryDetails,
    QueryFailure,
    RankEvalResponse,
    RatedHit,
    RecallDetails,
    ReciprocalRankDetails,
)
from .cluster.client import Client, Cluster
from .comparison.model import ChangedQuery, Comparison, MetricChange, Overlap, Verdict
from .comparison.mover import Mover
from .diagnosis.one_run.model import DocumentLoss, Fix, Losses, QueryLoss, ShownHit
from .errors import ClusterError, InputError, RankcheckError, RefusedError, SandboxError
from .findings import Finding
from .inputs.clicks.judgments import judgments_from_clicks
from .inputs.clicks.result import ClickJudgments
from .inputs.judgments import Judgments, read_judgments
from .progress import Progress
from .report.formats import render_report, write_report
from .report.trec import to_trec
from .report.unrated import write_unrated
from .runs.rankings import CrossChecked, Failure
from .runs.run import BrokenRule, QueryResult, Run
from .runs.searcher import Interrupted
from .runs.target import IndexState, Target
from .sandbox.engine import Engine, sandbox
from .scoring.crosscheck import Disagreement, cross_check
from .scoring.metrics import GradeScale, Metric
from .scoring.mrr import mean_reciprocal_rank
from .suite.model import Case, QuerySet, Suite
from .suite.rules import Expect, Gate, TagGate
from .suite.search import SearchSettings, SearchTemplate
from .version import __version__
from .workflows.compare import compare
from .workflows.evaluate import evaluate
from .workflows.function_searcher import SearchFunction
from .workflows.history import History
from .workflows.live import compare_live, measure_live
from .workflows.score import score
from .workflows.trial.trial import try_mapping
from .workflows.why import why

__all__ = [
    "AnyMetric",
    "BrokenRule",
    "Case",
    "ChangedQuery",
    "ClickJudgments",
    "Client",
    "Cluster",
    "ClusterError",
    "Comparison",
    "CrossChecked",
    "DcgDetails",
    "Disagreement",
    "DiscountedCumulativeGain",
    "DocumentKey",
    "DocumentLoss",
    "Engine",
    "ErrDetails",
    "Expect",
    "ExpectedReciprocalRank",
    "Failure",
    "Finding",
    "Fix",
    "Gate",
    "GradeScale",
    "History",
    "Hit",
    "IndexState",
    "InputError",
    "Interrupted",
    "Judgments",
    "Losses",
    "MeanReciprocalRank",
    "Metric",
    "MetricChange",
    "MetricDetails",
    "Mover",
    "Overlap",
    "Precision",
    "PrecisionDetails",
    "Progress",
    "QueryDetails",
    "QueryFailure",
    "QueryLoss",
    "QueryResult",
    "QuerySet",
    "RankEvalRequest",
    "RankEvalResponse",
    "RankcheckError",
    "RatedDocument",
    "RatedHit",
    "RatedRequest",
    "Recall",
    "RecallDetails",
    "ReciprocalRankDetails",
    "RefusedError",
    "Run",
    "SandboxError",
    "SearchFunction",
    "SearchSettings",
    "SearchTemplate",
    "ShownHit",
    "Suite",
    "TagGate",
    "Target",
    "Template",
    "Verdict",
    "__version__",
    "compare",
    "compare_live",
    "cross_check",
    "evaluate",
    "judgments_from_clicks",
    "mean_reciprocal_rank",
    "measure_live",
    "read_judgments",
    "render_report",
    "sandbox",
    "score",
    "to_trec",
    "try_mapping",
    "why",
    "write_report",
    "write_unrated",
]
