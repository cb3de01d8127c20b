"""Where in a JSON or YAML document of no known tool the judgments or the queries stand."""

from rankcheck.inputs.readers import headers
from rankcheck.inputs.readers.headers import plain
from rankcheck.inputs.readers.nodes import Node
from rankcheck.inputs.readers.records import JUDGED, QUERY_ID
from rankcheck.inputs.readers.workbench import stored_objects
from rankcheck.wording import quoted, some

_WRAPPERS = (*JUDGED, "queries", "querysetqueries", "questions", "data")


def names_a_query(node: Node) -> bool:
    """Whether it is a record with a key for the query. A bare `id` may as well be a document's."""
    if not isinstance(node.value, dict):
        return False
    if _has_query_key(node):
        return True
    names = set(map(plain, node.value))
    has_documents = any(plain(key) in JUDGED and isinstance(value, dict | list) for key, value in node.value.items())
    has_documents = has_documents or any(map(headers.is_expected, names))
    return "id" in names and (has_documents or (names.isdisjoint(headers.GRADE) and bool(names & {"text", "params"})))


def _has_query_key(record: Node) -> bool:
    options = record.source.options
    found = record.value if isinstance(record.value, dict) else {}
    if any(name.partition(".")[0] in found for name in options.names_for("query") + options.names_for("query_id")):
        return True
    return any(
        (plain(key) in headers.TEXT and isinstance(value, str))
        or (plain(key) in headers.QUERY_ID and isinstance(value, str | int))
        for key, value in found.items()
    )


def unwrapped(root: Node) -> Node:
    """What stands under a wrapper key, such as `{"version": 2, "data": [...]}`; or else the document itself."""
    if not isinstance(root.value, dict) or names_a_query(root) or two_mappings(root):
        return root
    inner = [child for _, child in root.entries() if isinstance(child.value, dict | list) and child.value]
    records = [child for child in inner if isinstance(child.value, list) and names_a_query(next(child.items()))]
    if len(records) == 1:
        return records[0]
    if records:  # such as splits, or queries by their ids
        return root
    named = [child for child in inner if plain(str(child.keys[-1])) in _WRAPPERS and _holds_collections(child)]
    return unwrapped(named[0]) if len(named) == 1 else root


def _holds_collections(node: Node) -> bool:
    """As opposed to the documents of a query whose text happens to be "data"."""
    if plain(str(node.keys[-1])) in ("queries", "questions"):
        return True
    return isinstance(node.value, dict) and all(isinstance(value, dict | list) for value in node.value.values())


def two_mappings(root: Node) -> tuple[Node, Node] | None:
    """The texts and the documents, where each is an object by query id."""
    objects = {plain(key): child for key, child in root.entries() if isinstance(child.value, dict)}
    texts = objects.get("queries") or objects.get("questions")
    named = map(plain, root.source.options.names_for("document"))
    judged = [objects[name] for name in (*named, *JUDGED, *filter(headers.is_expected, objects)) if name in objects]
    return (texts, judged[0]) if texts and judged else None


def records_of(root: Node) -> list[Node] | None:
    """The records of a list, of search hits or of JSON Lines; or None if it holds none."""
    if (stored := stored_objects(root)) != [root]:
        return [record for one in stored for record in records_of(unwrapped(one)) or ()]
    if isinstance(root.value, list):
        return list(root.items()) if root.value and isinstance(root.value[0], dict) else None
    if names_a_query(root):
        return [root]  # JSON Lines of one line
    entries = list(root.entries()) if isinstance(root.value, dict) else []
    if entries and all(names_a_query(record) for _, record in entries):
        return [_with_id(record, key) for key, record in entries]
    lists = [child for _, child in entries if isinstance(child.value, list) and child.value]
    if lists and all(_has_query_key(next(child.items())) for child in lists):
        keys = some([quoted(child.keys[-1]) for child in lists])
        root.source.note("lists_joined", f"the records under {keys} are read together.")
        return [record for child in lists for record in child.items()]
    return None


def records_by_query(root: Node) -> list[Node]:
    """Those of `{query: [records]}`, each with its query. A query without any gets an empty one."""
    lists = list(root.value.values()) if isinstance(root.value, dict) else []
    if not all(isinstance(one, list) and (not one or isinstance(one[0], dict)) for one in lists) or not any(lists):
        return []
    return [
        record._replace(value={"query_id": query, **record.mapping()})
        for query, records in root.entries()
        for record in list(records.items()) or [records._replace(value={})]
    ]


def _with_id(record: Node, key: str) -> Node:
    has_id = any(plain(name) in QUERY_ID for name in record.value)
    return record if has_id else record._replace(value={"query_id": key, **record.value})
