"""The columns that describe a query: its id, text, tags, weight and parameters."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, repeat
from typing import Any

from rankcheck.inputs.input_file import Place
from rankcheck.inputs.numbers import parse_weights
from rankcheck.inputs.options import ReadOptions
from rankcheck.inputs.readers import headers
from rankcheck.inputs.readers.columns import Table, intact
from rankcheck.inputs.readers.grids import Grid
from rankcheck.inputs.readers.rows import Query, split_tags
from rankcheck.inputs.readers.workbooks import DAMAGED
from rankcheck.wording import quoted

# With fewer distinct queries than this for each id, the ids of a log number its searches.
_QUERIES_PER_ID = 0.9


def are_ids_of_searches(ids: set[str], distinct_queries: int, options: ReadOptions) -> bool:
    return distinct_queries < _QUERIES_PER_ID * len(ids) and ids.isdisjoint(options.judged_ids)


class QueryColumns:
    def __init__(self, table: Table, id_: int | None, text: int | None) -> None:
        self.table, self.id, self.text = table, id_, text
        self.tags, self.weight = table.choose("tags", headers.TAGS), table.choose("weight")
        self.context = self._context_columns() if id_ is None else []

    def _context_columns(self) -> list[int]:
        """Without ids, what the search fills in tells apart queries of one text, and so does a locale."""
        table, grid = self.table, self.table.grid
        filled = table.source.options.placeholders
        usual = () if "params" in table.source.options.columns else headers.CONTEXT
        return table.named("params") + [
            position
            for position in table.free
            if table.names[position] in usual
            or (grid.header[position] in filled and table.names[position] not in headers.REMARKS)
            if not grid.is_nested(position)
        ]

    @property
    def _positions(self) -> list[int | None]:
        return [self.id, self.text, self.tags, self.weight, *self.context]

    def _queries(self, rows: Grid) -> Iterator[Query]:
        source, names = self.table.source, [rows.header[position] for position in self.context]
        contexts = zip(*map(rows.column, self.context), strict=True) if names else repeat(())
        ids, texts = intact(source, rows, self.id), intact(source, rows, self.text)
        for id_, text, tags, weight, values in zip(
            ids, texts, rows.column(self.tags), self._weights(rows), contexts, strict=False
        ):
            context = tuple(pair for pair in zip(names, values, strict=True) if pair[1]) if names else ()
            yield Query(id_ or None, text or None, split_tags(tags) if tags else (), {}, weight, context)

    @property
    def _weights_are_numbers(self) -> bool:
        typed = self.table.grid.typed
        return typed is not None and self.weight is not None and str not in map(type, typed[self.weight])

    def _weights(self, rows: Grid) -> list[float | None]:
        cells = rows.column(self.weight)
        weights = parse_weights(cells, are_numbers=self._weights_are_numbers)
        for cell, place in zip(cells, rows.places, strict=True) if None in weights.values() else ():
            if cell and weights[cell] is None:
                mend = "Write a number of 0 or more, with nothing that could separate thousands."
                self.table.source.problem(place, f"the weight {quoted(cell[:80])} cannot be read. {mend}")
        return list(map(weights.get, cells))

    def of_each_row(self, document: int | None) -> list[Query]:
        """For judgments. Where a row's cells are blank, its query is the one above.

        `document` is None where each row holds a query's documents, and so every other column is the query's.
        """
        firsts, lengths = self.table.grid.stretches(self._positions)
        heads, above = [], Query(None)
        for query in self._queries(firsts):
            above = _continued(above, query)
            heads.append(above)
        self._check_context(heads, document)
        if self._param_columns():
            keys = [(query.key, query.context) for query in heads]
            params = self._params(list(chain.from_iterable(map(repeat, keys, lengths))), is_log=False)
            heads = [query._replace(params=params.get(key, {})) for query, key in zip(heads, keys, strict=True)]
        self._check_varying(document)
        self.table.note_unused()
        return list(chain.from_iterable(map(repeat, heads, lengths)))

    def listed(self) -> Iterator[tuple[Query, Place]]:
        """For a list or a log: each distinct row once, with the number of times that it stands."""
        self._drop_ids_of_searches()
        grid = self.table.grid
        firsts, times = grid.distinct(self._positions)
        naming = [self.text if self.id is None else self.id, *self.context]
        keys = list(zip(*map(grid.column, naming), strict=True))
        params = self._params(keys, is_log=len(set(keys)) < len(keys))
        self.table.note_unused()
        first_keys = zip(*map(firsts.column, naming), strict=True)
        for query, count, key, place in zip(self._queries(firsts), times, first_keys, firsts.places, strict=True):
            if query.key:
                yield query._replace(params=params.get(key, {}), times=count), place
            elif grid.typed and self.text is None:
                self.table.source.problem(place, 'the record has neither an "id" nor a "query". Add them.')

    def _drop_ids_of_searches(self) -> None:
        table, grid = self.table, self.table.grid
        if self.id is None or self.text is None or table.named("query_id") or "params" in table.names:
            return
        ids, context = set(grid.column(self.id)), self._context_columns()
        queries = set(zip(*map(grid.column, [self.text, *context]), strict=True))
        if are_ids_of_searches(ids, len(queries), table.source.options):
            table.source.note(
                "ids_of_searches",
                f"queries repeat under new values of {table.listing([self.id])}, so these are taken to number the "
                f"searches. If each is a query of its own, give {table.how_to_name('query_id', self.id)}.",
            )
            del table.source.roles["query_id"]
            self.id, self.context = None, context

    def _check_context(self, queries: list[Query], document: int | None) -> None:
        """After the document, a language may be the document's, and then it splits no query."""
        table = self.table
        for position in self.context:
            name = table.grid.header[position]
            is_sure = position in table.named("params") or name in table.source.options.placeholders
            if is_sure or document is None or position < document:
                continue
            pairs = {(query.text, value) for query in queries if (value := dict(query.context).get(name))}
            if len(pairs) > len(dict(pairs)):
                raise table.refusal(
                    f"{quoted(name)} differs within a query. If it makes another query, give "
                    f"{table.how_to_name('params', position)}. If it describes the document, give "
                    f"{table.how_to_name('params', None)}."
                )

    def _check_varying(self, document: int | None) -> None:
        """A column before the document may belong to the query, and has been left out if it varies within one."""
        table = self.table
        for position in [] if "params" in table.source.options.columns else self._param_columns():
            name, varies = table.names[position], f"{table.listing([position])} differs within a query"
            is_remark = name.endswith(headers.REMARKS) or headers.is_of_a_log(name)
            if is_remark or (document is not None and position > document) or not any(table.grid.values(position)):
                continue
            if document is None or name in headers.CONTEXT:
                mend = table.how_to_name("params", None)
                raise table.refusal(f"{varies}. Give each query its own id; or, to merge them, give {mend}.")
            if self.id is None:
                mend = table.how_to_name("params", position)
                table.source.note(
                    "column_varies", f"{varies}, so it is left out. If it makes another query, give {mend}."
                )

    def _param_columns(self) -> list[int]:
        """Nothing about a rater is kept."""
        table, skipped = self.table, ("", "id", *headers.RANK, *headers.TEXT)
        free = [at for at in table.free if table.names[at] not in skipped]
        return table.named("params") + [at for at in free if not headers.is_personal(table.grid.header[at])]

    def _params(self, keys: Sequence[Hashable], *, is_log: bool) -> dict[Hashable, dict[str, Any]]:
        """By query, the columns in which no query has two values. `keys` names each row's query."""
        table, grid = self.table, self.table.grid
        params: dict[Hashable, dict[str, Any]] = {}
        kept = []
        for position in self._param_columns():
            name = grid.header[position]
            if is_log and headers.is_visitor(name) and position not in self.context:
                continue
            values = _one_value_each(keys, grid.values(position))
            if values or is_log:
                self._offer_as_weight(position)
            kept += [position] if values else []
            for key, value in values.items():
                is_group = table.names[position] == "params" and isinstance(value, dict)
                params.setdefault(key, {}).update(value if is_group else {name: value})
        table.take("params", *kept)
        return params

    def _offer_as_weight(self, position: int) -> None:
        table, name = self.table, self.table.grid.header[position]
        if table.names[position] in headers.WEIGHT and name not in table.source.options.placeholders:
            cells = list(filter(None, table.grid.column(position)))
            if cells and all(cell[0].isdigit() for cell in cells):
                table.source.weight_columns.append(name)


def _continued(above: Query, query: Query) -> Query:
    """A row without an id goes on with the query above, unless it has another text."""
    if query.id or (query.text and query.text != above.text):
        return query
    weight = above.weight if query.weight is None and query.context in ((), above.context) else query.weight
    return above._replace(tags=query.tags or above.tags, weight=weight, context=query.context or above.context)


def _one_value_each(keys: Sequence[Hashable], cells: Sequence[Any]) -> dict[Hashable, Any]:
    values: dict[Hashable, Any] = {}
    for key, cell in zip(keys, cells, strict=True):
        if cell not in ("", None) and values.setdefault(key, cell) != cell:
            return {}
    return {key: value.lstrip(DAMAGED) if isinstance(value, str) else value for key, value in values.items()}
