"""Say what one run loses, to what, and what to fix first."""

from collections.abc import Callable

from rankcheck.cluster.client import Cluster
from rankcheck.diagnosis.one_run.losses import LossFinder
from rankcheck.diagnosis.one_run.model import Losses
from rankcheck.errors import ClusterError, InputError
from rankcheck.progress import Progress, silently
from rankcheck.suite.model import Case, Suite
from rankcheck.suite.rules import Gate
from rankcheck.wording import quoted, suggestion


def why(
    cluster: Cluster,
    suite: Suite,
    *,
    query: str | None = None,
    document: str | None = None,
    request: Callable[[Case], object] | None = None,
    progress: Progress | None = None,
) -> Losses:
    """Evaluate a suite, and split what it loses of its headline score among the reasons. This only reads.

    `query` is the id or text of one case, to account for in full. `document` is the id of one document, to follow
    in that query, or else in each query that judges it relevant. `request` is as in `Cluster.evaluate`.
    """
    headline, in_full = suite.all_metrics[0], query is not None or document is not None
    if not headline.traits.measures_quality:
        raise InputError(f"{headline} measures the judgments, not the search. Put another first, with `metrics=`.")
    suite = suite.with_request(request)
    if in_full:
        chosen = {"cases": _chosen(suite, query, document), "gate": Gate(), "maximum_relevance": suite.scale.maximum}
        suite = suite.model_copy(update=chosen)
    if document is None and not any(case.ratings for case in suite.cases):
        subject = "The suite" if query is None else f"The query {quoted(query)}"
        raise InputError(
            f"{subject} has no judgments, so no score to lose. Add some, or give `query=` and `document=`."
        )
    run = cluster.evaluate(suite, progress=progress)
    if run.failures and (run.error or not run.queries):
        cause = run.error or next(iter(run.failures.values())).reason
        raise ClusterError(f"The suite could not be measured: {cause}")
    return LossFinder(cluster, run, progress or silently, in_full, document).find()


def _chosen(suite: Suite, query: str | None, document: str | None) -> list[Case]:
    if query is None:
        if cases := [case for case in suite.cases if case.ratings.get(document or "", 0) > 0]:
            return cases
        raise InputError(f"No query judges {quoted(document)} relevant. Check its id, or name a query with `query=`.")
    by_id = [case for case in suite.cases if case.id == query]
    if cases := by_id or [case for case in suite.cases if (case.query or "").casefold() == query.casefold()]:
        return cases
    close = suggestion(query, (name for case in suite.cases for name in (case.id, case.query) if name))
    raise InputError(f"No query has the id or text {quoted(query)}.{close} Name one of the suite's.")
