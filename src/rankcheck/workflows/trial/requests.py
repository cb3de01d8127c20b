"""What a suite's requests read of an index."""

import json
import re
from collections.abc import Iterator

from rankcheck.cluster.client import Cluster
from rankcheck.errors import InputError, RefusedError
from rankcheck.querydsl.fields import clauses, is_approximate, searched_fields
from rankcheck.querydsl.mappings import IndexMapping
from rankcheck.querydsl.mustache import template_text
from rankcheck.suite.model import Suite
from rankcheck.workflows.trial.definitions import Body
from rankcheck.workflows.trial.reading import VECTOR_TYPES

_NEVER_MATCHED_BY_WILDCARD = VECTOR_TYPES | {"knn_vector"}
_KNN_TUNING = ("k", "num_candidates", "rescore_vector", "visit_percentage")


class Requests:
    """`names` are the fields that the bodies name, wildcards included."""

    def __init__(self, cluster: Cluster, suite: Suite) -> None:
        if problem := suite.changed(index="scratch").search_problem():
            raise InputError(f"The suite cannot be searched: {problem}")
        bodies = cluster.search_bodies(suite)
        self.names: set[str] = set()
        self.is_approximate = self.boosts_indices = False
        self.knn_tunings: set[str] = set()
        self._stored_scripts: set[str] = set()
        for body in bodies.values():
            self._note(body)
        templates = [case.template or suite.template for case in suite.cases if case.id not in bodies]
        self._stored_scripts |= {template.id for template in templates if template and template.id}
        # Of a stored script, or a template that the server will not render, only the text is known, if that.
        self._texts = {template_text(template.source) for template in templates if template and template.source}
        stored = [_stored_source(cluster, id_) for id_ in self._stored_scripts]
        self._texts.update(filter(None, stored))
        self.has_unreadable_script = None in stored

    def _note(self, body: Body) -> None:
        self.names |= searched_fields(body) - body.get("runtime_mappings", {}).keys()
        self.is_approximate |= is_approximate(body)
        self.boosts_indices |= bool(body.get("indices_boost"))
        for name, options in clauses(body):
            if name == "knn":
                self.knn_tunings.add(json.dumps([options.get(key) for key in _KNN_TUNING], sort_keys=True))
            elif name == "script" and isinstance(options.get("id"), str):
                self._stored_scripts.add(options["id"])

    def fields_in(self, layout: IndexMapping) -> set[str]:
        """The fields of this mapping that are read, also by way of its runtime fields."""
        runtime = (layout.mappings or {}).get("runtime", {})
        texts = [*self._texts, *(json.dumps(runtime[name]) for name in self.names & runtime.keys())]
        return {*self._matched(layout), *(field for field in layout.fields if _is_mentioned(field, texts))}

    def _matched(self, layout: IndexMapping) -> Iterator[str]:
        for field in layout.matching(self.names):
            if field in self.names or layout.fields[field].get("type") not in _NEVER_MATCHED_BY_WILDCARD:
                yield field


def _is_mentioned(field: str, texts: list[str]) -> bool:
    return any(re.search(rf"(?<!\w){re.escape(field)}(?!\w)", text) for text in texts)


def _stored_source(cluster: Cluster, id_: str) -> str | None:
    try:
        return template_text(cluster.call("GET", "_scripts", id_)["script"]["source"])
    except RefusedError:
        return None
