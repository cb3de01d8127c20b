"""`rankcheck why`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from rankcheck.cli import exits
from rankcheck.cli.connection import Connection
from rankcheck.cli.functions import RequestFunction, load_function
from rankcheck.cli.messages import print_report, progress_bar
from rankcheck.cli.options import Metrics
from rankcheck.cli.output import Output


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class WhyOutput(Output):
    output: Annotated[
        tuple[Path, ...],
        Parameter(
            name=["--output", "-o"],
            help="A file to write; repeatable: .json .html .md.",
            consume_multiple=False,
            show_default=False,
        ),
    ] = ()


def command(
    suite: Path,
    /,
    *,
    index: str | None = None,
    metric: Metrics = (),
    query: str | None = None,
    document: str | None = None,
    request: RequestFunction = None,
    output: WhyOutput = WhyOutput(),
    connection: Connection = Connection(),
) -> int:
    """Say what one run loses, to what, and what to fix first.

    Parameters
    ----------
    suite
        A suite file, a plain _rank_eval body, or a Dev Tools snippet.
    index
        The index, alias, data stream or pattern, in place of the suite's.
    query
        The id or text of one query, to account for in full.
    document
        The id of one document, to follow in that query, or else in each query that judges it relevant.
    """
    from rankcheck.report.formats import WHY_SUFFIXES, format_of, render_report, write_report
    from rankcheck.suite.model import Suite
    from rankcheck.workflows.why import why

    for path in output.output:
        format_of(path, WHY_SUFFIXES)
    loaded = Suite.load(suite, index=index, metrics=metric)
    output.check(suite, *loaded.files)
    build = load_function(request)
    with connection.open() as cluster, progress_bar() as progress:
        losses = why(cluster, loaded, query=query, document=document, request=build, progress=progress)
    write_report(losses, *output.output)
    print_report(render_report(losses, output.format), output.format)
    return exits.FINE if losses.complete else exits.NOT_MEASURED
