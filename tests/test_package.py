import subprocess
import sys

import rankcheck

PUBLIC = """
Case Cluster ClusterError Comparison DiscountedCumulativeGain Engine ExpectedReciprocalRank Finding History InputError
MeanReciprocalRank Precision RankEvalRequest RankEvalResponse RankcheckError RatedDocument RatedRequest Recall Run
SandboxError Suite Template compare compare_live cross_check mean_reciprocal_rank read_judgments render_report sandbox
score to_trec try_mapping write_report write_unrated
"""


def test_the_public_names():
    assert PUBLIC.split() == rankcheck.__all__
    assert [getattr(rankcheck, name).__name__ for name in rankcheck.__all__] == rankcheck.__all__


def test_help_imports_no_heavy_library():
    program = "import sys; from rankcheck.cli import main; main(['--help']); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert "Compare two stored runs" in done.stdout
    assert not {"numpy", "jinja2", "elasticsearch", "elastic_transport", "pydantic"} & set(done.stderr.split())
