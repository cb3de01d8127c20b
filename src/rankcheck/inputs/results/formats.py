"""A results file in any known format. Its content decides which."""

from functools import partial
from itertools import chain

from rankcheck.errors import InputError
from rankcheck.files import StrPath, blocks, opened, read_stream
from rankcheck.inputs.in_memory import InMemory, Readable
from rankcheck.inputs.input_file import InputFile
from rankcheck.inputs.options import ReadOptions
from rankcheck.inputs.readers import layouts, tables
from rankcheck.inputs.readers.columns import Table, columns_not_found
from rankcheck.inputs.readers.grids import Grid, read_grid
from rankcheck.inputs.readers.nodes import Node
from rankcheck.inputs.readers.queries import is_header as names_a_query
from rankcheck.inputs.readers.records import frame_grid, records_grid
from rankcheck.inputs.results.table import read_hits
from rankcheck.inputs.results.trec import first_line, order_findings, read_lines
from rankcheck.inputs.results.values import rankings_from
from rankcheck.runs.rankings import Ranking, Rankings
from rankcheck.runs.run import Run
from rankcheck.wording import quoted

MAX_STREAMED_BYTES = 16 << 30
# Small enough that a block's cells stay in the processor's cache.
_BLOCK = 1 << 16


def read_results(file: Readable, depth: int, options: ReadOptions) -> Rankings | Run:
    """Every column that `options` names must be there."""
    source = InputFile(file) if isinstance(file, InMemory) else _streamed_or_held(file, depth)
    found = source if isinstance(source, Rankings) else _read_held(source, depth, options)
    if problems := columns_not_found(options, source.headers if isinstance(source, InputFile) else []):
        raise InputError(*problems)
    return found


def _streamed_or_held(path: StrPath, depth: int) -> Rankings | InputFile:
    with opened(path) as stream:
        head = stream.read(_BLOCK).removeprefix(b"\xef\xbb\xbf")
        if b"\0" not in head and b"\r" not in head.replace(b"\r\n", b"")[:-1] and (first := first_line(head)):
            rankings = read_lines(chain([head], blocks(stream, path, MAX_STREAMED_BYTES, _BLOCK)), first, depth, path)
            return Rankings(_without_repeats(rankings, path), findings=order_findings(head, path))
        return InputFile(path, read_stream(stream, path, head=head))


def _read_held(source: InputFile, depth: int, options: ReadOptions) -> Rankings | Run:
    source.options, path = options, source.path
    if grid := _grid(source):
        rankings = read_hits(Table(source, grid), depth)
        return Rankings(_without_repeats(rankings, path), findings=source.findings)
    if source.is_structured and isinstance(source.document, dict):
        try:
            if "format_version" in source.document:
                return Run.load(path)
            return Rankings(rankings_from(source.document, depth))
        except InputError as error:
            raise source.refusal(None, str(error).removeprefix(f"{path}: ")) from None
    if not source.is_workbook and (first := first_line(text := source.text.encode())):
        rankings = read_lines([text], first, depth, path)
        return Rankings(_without_repeats(rankings, path), findings=order_findings(text[:_BLOCK], path))
    raise source.refusal(
        None,
        "holds no results in a known format. Give lines of `query Q0 document rank score tag`, "
        'JSON such as {"query": {"document": 1.5}}, or a table of query_id, doc_id and rank.',
    )


def _grid(source: InputFile) -> Grid | None:
    if source.frame is not None:
        return frame_grid(source.frame)
    if not source.is_structured:
        return read_grid(source, partial(tables.is_header, source)) or read_grid(source, partial(names_a_query, source))
    if isinstance(source.document, dict) and "format_version" in source.document:
        return None
    root = layouts.unwrapped(Node(source, source.document))
    records = layouts.records_of(root) or layouts.records_by_query(root)
    return records_grid(source, records) if records else None


def _without_repeats(rankings: dict[str, Ranking], path: StrPath) -> dict[str, Ranking]:
    for query, (hits, *_) in rankings.items():
        if len(set(hits)) < len(hits):
            twice = max(hits, key=hits.count)
            raise InputError(f"{path}: query {quoted(query)} lists document {quoted(twice)} twice. Keep one.")
    return rankings
