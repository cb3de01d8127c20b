"""`rankcheck init`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from rankcheck.cli import exits
from rankcheck.cli.connection import Connection
from rankcheck.cli.messages import say
from rankcheck.cli.options import Columns, Labels, Weight, read_options
from rankcheck.wording import count


def command(
    file: Path,
    /,
    *,
    index: str,
    request: Path | None = None,
    queries: Path | None = None,
    label: Labels = (),
    column: Columns = (),
    weight: Weight = None,
    output: Annotated[Path, Parameter(name=["--output", "-o"])] = Path("suite.yaml"),
    schema: bool = False,
    force: bool = False,
    connection: Connection = Connection(),
) -> int:
    """Write a working suite from judgments or queries, and the index's mapping.

    Parameters
    ----------
    file
        Judgments in any known format, or a list or log of queries.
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
    from rankcheck.inputs.scaffold import Scaffold
    from rankcheck.inputs.validation import column_lines

    scaffold = Scaffold(output, file, queries, read_options(label, column, weight), overwrite=force)
    if request is not None:
        scaffold.use_request(request)
    else:
        with connection.open() as cluster:
            scaffold.use_index(cluster.fields(index), cluster.describe(index))
    suite = scaffold.write(index, schema=schema)
    for line in [*column_lines(scaffold.cases.columns), *(f"Note: {finding.message}" for finding in suite.findings)]:
        say(line)
    say(f"Wrote {output}, with {count(len(suite.cases), 'query')}. Next: rankcheck run {output}")
    return exits.FINE
