"""`rankcheck try`."""

from contextlib import ExitStack
from pathlib import Path

from rankcheck.cli.connection import Connection
from rankcheck.cli.functions import RequestFunction, load_function
from rankcheck.cli.messages import progress_bar, say
from rankcheck.cli.options import Metrics
from rankcheck.cli.output import OutputWithSheet
from rankcheck.errors import InputError


def command(
    suite: Path,
    /,
    *,
    mapping: Path,
    index: str | None = None,
    metric: Metrics = (),
    request: RequestFunction = None,
    baseline_suite: Path | None = None,
    documents: Path | None = None,
    baseline_mapping: Path | None = None,
    sandbox: bool = False,
    keep: bool = False,
    yes: bool = False,
    copy_rate: float = 5000,
    output: OutputWithSheet = OutputWithSheet(),
    connection: Connection = Connection(),
) -> int:
    """Try a mapping on a hidden copy of the index, and explain what it changes.

    Parameters
    ----------
    suite
        A suite file.
    mapping
        The proposed create-index body, or the answer to GET /index.
    index
        The index to copy, in place of the suite's.
    baseline_suite
        The suite with today's request, where the request changes along with the mapping.
    documents
        JSON Lines to build both sides from, in place of a copy.
    baseline_mapping
        With --documents: the current create-index body.
    sandbox
        With --documents: use a throwaway engine, not a cluster.
    keep
        Do not delete the copy under the proposed mapping.
    yes
        Allow a large copy, or one that runs inference.
    copy_rate
        The most documents to copy per second.
    """
    from rankcheck.cluster.client import Cluster
    from rankcheck.sandbox.engine import sandbox as start_sandbox
    from rankcheck.suite.model import Suite
    from rankcheck.workflows.trial.proposal import Proposal
    from rankcheck.workflows.trial.trial import Trial

    if sandbox and (documents is None or keep or connection.url or connection.cloud_id):
        raise InputError(
            "--sandbox starts an empty engine, and removes it. It needs --documents, and no --url or --keep."
        )
    with output.guard() as attempt:
        output.check(suite, mapping, baseline_suite, documents, baseline_mapping)
        attempt.suite = loaded = Suite.load(suite, index=index, metrics=metric)
        before = Suite.load(baseline_suite, index=index) if baseline_suite else None
        output.check(*loaded.files, *(before.files if before else ()))
        loaded = loaded.with_request(load_function(request))
        proposal = Proposal.read(loaded, mapping, before, documents, baseline_mapping)
        with ExitStack() as stack:
            cluster = Cluster(stack.enter_context(start_sandbox(say=say)).url) if sandbox else connection.open()
            trial = Trial(
                stack.enter_context(cluster),
                proposal,
                keep=keep,
                yes=yes or sandbox,
                copy_rate=None if sandbox else copy_rate,
                say=say,
                progress=stack.enter_context(progress_bar()),
            )
            change = trial.run()
    return output.publish(change)
