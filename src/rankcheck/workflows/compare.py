"""Compare two stored runs, with the causes that they alone can show."""

from collections.abc import Mapping, Sequence

from pydantic import ValidationError

from rankcheck.comparison.compare import compare_runs
from rankcheck.comparison.model import Comparison
from rankcheck.comparison.rejudging import under_suite
from rankcheck.diagnosis.stored import explain_from_runs
from rankcheck.errors import InputError
from rankcheck.inputs.input_file import explain
from rankcheck.runs.run import Run
from rankcheck.suite.model import QuerySet
from rankcheck.suite.rules import Gate


def compare(
    baseline: Run,
    candidate: Run,
    *,
    metrics: Sequence[str] | None = None,
    gate: Gate | Mapping[str, object] | None = None,
    suite: QuerySet | None = None,
) -> Comparison:
    """Did search get worse? Both runs are held to the candidate's judgments, metrics and gate, and neither is altered.

    A `suite` replaces the candidate's judgments, weights, tags, grade scale and rules.
    `metrics` and `gate` replace those of either.
    """
    try:
        gate = None if gate is None else Gate.model_validate(gate)
    except ValidationError as error:
        raise InputError(*(f"gate: {explain(Gate, item)}" for item in error.errors())) from None
    if suite is not None:
        candidate = under_suite(candidate, suite)
    return explain_from_runs(compare_runs(baseline, candidate, metrics=metrics, gate=gate))
