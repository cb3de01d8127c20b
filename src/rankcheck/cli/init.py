"""`rankcheck init`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from rankcheck.cli import exits
from rankcheck.cli.connection import Connection
from rankcheck.cli.messages import say
from rankcheck.cli.options import Labels, parse_labels
from rankcheck.wording import count


def command(
    judgments: Path,
    /,
    *,
    index: str,
    request: Path | None = None,
    queries: Path | None = None,
    label: Labels = (),
    output: Annotated[Path, Parameter(name=["--output", "-o"])] = Path("suite.yaml"),
    schema: bool = False,
    force: bool = False,
    connection: Connection = Connection(),
) -> int:
    """Write a working suite from a judgments file and the index's mapping.

    Parameters
    ----------
    judgments
        A judgments file in any known format.
    index
        The index, alias or data stream to search.
    request
        A file with your search body, with {{query}} in it. No cluster is then needed.
    queries
        The query texts, where the judgments lack them.
    output
        The suite file to write.
    schema
        Also write a JSON Schema beside it, for editors.
    force
        Replace the suite file if it exists.
    """
    from rankcheck.starter import Starter

    starter = Starter(output, judgments, queries=queries, labels=parse_labels(label), overwrite=force)
    if request is not None:
        starter.use_request(request)
    else:
        with connection.open() as cluster:
            starter.use_fields(cluster.fields(index), index)
    suite = starter.write(index, schema=schema)
    for finding in suite.findings:
        say(f"Note: {finding.message}")
    say(f"Wrote {output}, with {count(len(suite.cases), 'query')}. Next: rankcheck run {output}")
    return exits.FINE
