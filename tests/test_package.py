import inspect
import subprocess
import sys
from typing import Protocol, get_args

import pytest
from pydantic import BaseModel

import rankcheck

PUBLIC = """
AnyMetric BrokenRule Case ChangedQuery ClickJudgments Client Cluster ClusterError Comparison CrossChecked DcgDetails
Disagreement DiscountedCumulativeGain DocumentKey DocumentLoss Engine ErrDetails Expect ExpectedReciprocalRank Failure
Finding Fix Gate GradeScale History Hit IndexState InputError Interrupted Judgments Losses MeanReciprocalRank Metric
MetricChange MetricDetails Mover Overlap Precision PrecisionDetails Progress QueryDetails QueryFailure QueryLoss
QueryResult QuerySet RankEvalRequest RankEvalResponse RankcheckError RatedDocument RatedHit RatedRequest Recall
RecallDetails ReciprocalRankDetails RefusedError Run SandboxError SearchFunction SearchSettings SearchTemplate ShownHit
Suite TagGate Target Template Verdict __version__ compare compare_live cross_check evaluate judgments_from_clicks
mean_reciprocal_rank measure_live read_judgments render_report sandbox score to_trec try_mapping why write_report
write_unrated
"""


def test_the_public_names():
    assert PUBLIC.split() == rankcheck.__all__
    assert all(hasattr(rankcheck, name) for name in rankcheck.__all__)


def test_help_imports_no_heavy_library():
    program = "import sys; from rankcheck.cli import main; main(['--help']); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert "Compare two stored runs" in done.stdout
    assert not {"numpy", "jinja2", "elasticsearch", "elastic_transport", "pydantic"} & set(done.stderr.split())


def test_sandbox_is_both_a_function_and_a_package():
    import rankcheck.sandbox.engine
    from rankcheck import sandbox

    assert rankcheck.sandbox.engine.DEFAULT_IMAGE
    with pytest.raises(rankcheck.InputError, match="no OpenSearch"), sandbox(opensearch="1.0"):
        pass


def types_in(annotation):
    parts = annotation if isinstance(annotation, list) else get_args(annotation)
    own = {annotation} if inspect.isclass(annotation) and annotation.__module__.startswith("rankcheck") else set()
    return own.union(*map(types_in, parts))


def test_the_types_of_public_functions_and_of_results_are_exported():
    public = [getattr(rankcheck, name) for name in rankcheck.__all__]
    annotations = []
    for value in public:
        if inspect.isclass(value) and issubclass(value, BaseModel):
            annotations += [field.annotation for field in value.model_fields.values() if not field.exclude]
        elif inspect.isclass(value) or inspect.isfunction(value):
            annotations += [hint for name, hint in inspect.get_annotations(value).items() if not name.startswith("_")]
    # A protocol describes the user's own objects, such as a DataFrame.
    used = {one for one in types_in(annotations) if Protocol not in one.__bases__}
    assert rankcheck.Mover in used
    assert [one for one in used if one not in public] == []
