"""Build the scratch indices, compare, explain and clean up."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from typing import Any

from rankcheck.cluster.client import Cluster
from rankcheck.cluster.load import Progress, silently
from rankcheck.errors import InputError, RefusedError
from rankcheck.files import StrPath
from rankcheck.findings import Finding
from rankcheck.regression.comparison import Comparison
from rankcheck.regression.live import compare_live
from rankcheck.run import BrokenRule, Run, Target
from rankcheck.sandbox.lifetime import cleanup_stack
from rankcheck.suite.fields import searched_fields
from rankcheck.suite.model import Suite
from rankcheck.tally import query_result, tally
from rankcheck.trial.checks import check_cost, check_source_holds
from rankcheck.trial.definitions import Definition
from rankcheck.trial.documents import read_documents
from rankcheck.trial.scratch import Scratch
from rankcheck.wording import count, cut, some

MAX_INDICES = 20
_MANY_DELETED = 0.02

AnyMapping = StrPath | Mapping[str, Any]


def try_mapping(
    cluster: Cluster,
    suite: Suite,
    mapping: AnyMapping,
    *,
    documents: StrPath | None = None,
    baseline_mapping: AnyMapping | None = None,
    keep: bool = False,
    yes: bool = False,
    copy_rate: float | None = 5000,
    say: Callable[[str], object] = lambda message: None,
    progress: Progress | None = None,
) -> Comparison:
    """Compare the suite's index with a hidden copy under `mapping`, and delete the copy unless `keep`.

    With `documents` and `baseline_mapping`, both sides are built from those. `copy_rate` is in documents a second.
    A large copy, or one that runs inference, needs `yes`.
    """
    trial = Trial(suite, mapping, documents, baseline_mapping, keep, yes, copy_rate, say)
    return trial.run(cluster, progress)


@dataclass
class Trial:
    """Its files are read when it is made, so that a mistake in them is found before any engine starts."""

    suite: Suite
    mapping: AnyMapping
    documents: StrPath | None
    baseline_mapping: AnyMapping | None
    keep: bool
    yes: bool
    copy_rate: float | None
    say: Callable[[str], object]
    _findings: list[Finding] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        if (self.documents is None) != (self.baseline_mapping is None):
            raise InputError("--documents and --baseline-mapping go together. Give both, or neither.")
        if self.copy_rate is not None and not 1 <= self.copy_rate < 1e9:
            raise InputError(f"The copy rate is {self.copy_rate:g}. Give 1 or more documents a second.")
        self._proposed = Definition.read(self.mapping)
        self._current = None if self.baseline_mapping is None else Definition.read(self.baseline_mapping)
        self._documents = [] if self.documents is None else read_documents(self.documents, self.suite.id_field)

    def run(self, cluster: Cluster, progress: Progress | None = None) -> Comparison:
        self._cluster, self._progress, suite = cluster, progress or silently, self.suite
        if "max_missing" not in suite.gate.model_fields_set:
            suite = suite.changed(gate=suite.gate.model_copy(update={"max_missing": 0.0}))
        searched = {name for body in cluster.search_bodies(suite).values() for name in searched_fields(body)}
        with cleanup_stack() as cleanup:
            old, new = self._from_files(self._current, cleanup) if self._current else self._copied(searched, cleanup)
            baseline = suite.changed(index=",".join(one.name for one in old)) if old else suite
            suite = suite.changed(index=",".join(one.name for one in new))
            is_empty = not cluster.call("GET", suite.index, "_count")["count"]
            candidate = _nothing_found(suite) if is_empty else None
            change = compare_live(cluster, suite, baseline, candidate=candidate, progress=progress)
        change.findings += self._findings
        _add_rejections(change, old, new)
        return change

    def _create(self, role: str, definition: Definition, cleanup: ExitStack) -> Scratch:
        scratch = Scratch(self._cluster, role, self.copy_rate, self._progress)
        cleanup.callback(scratch.end, self.keep, self.say)
        scratch.create(definition)
        return scratch

    def _from_files(self, current: Definition, cleanup: ExitStack) -> tuple[list[Scratch], list[Scratch]]:
        proposed, total = self._proposed.over(current), len(self._documents)
        self.say(f"Indexing {count(total, 'document')} twice, under the current mapping and the proposed one.")
        if not self.yes:
            check_cost(total, None, [current, proposed])
        new, old = self._create("proposed", proposed, cleanup), self._create("current", current, cleanup)
        old.load(self._documents, total)
        if len(old.rejected) == total:
            raise InputError(f"{current.origin}: rejects every document: {next(iter(old.rejected.values()))}")
        new.load(self._documents, total)
        return [old], [new]

    def _copied(self, searched: set[str], cleanup: ExitStack) -> tuple[list[Scratch], list[Scratch]]:
        """A copy for each concrete index, so that each keeps its own term statistics."""
        name = self.suite.index
        target, described = self._cluster.describe(name), self._cluster.call("GET", name)
        if len(target.indices) > MAX_INDICES:
            raise InputError(f"{name} has {len(target.indices)} indices; the limit is {MAX_INDICES}. Give --index.")
        if not target.documents:
            raise InputError(f"{name} holds no searchable document. Load and refresh it, or name another.")
        current = {index: Definition.of_index(index, described[index]) for index in target.indices}
        proposed = {index: self._proposed.over(definition) for index, definition in current.items()}
        for index in current:
            check_source_holds(index, current[index], proposed[index], searched)
        size = self._size(target)
        # Documents behind an alias's filter count in the live term statistics, and would not in the copy's.
        filtered = any(alias.get("filter") for index in current for alias in _aliases(described[index], name))
        weight = "" if size is None else f" (at most {max(size / 2**20, 0.1):,.1f} MB)"
        self.say(f"Copying {count(target.documents, 'document')}{weight} from {name}{' twice' * filtered}.")
        if not self.yes:
            check_cost(target.documents, size, proposed.values())
        if filtered:
            message = f"{name} is a filtered alias, so the baseline is a copy too, and may differ from the live score."
            self._findings.append(Finding(code="baseline_copied", message=message))
        new = {index: self._create("proposed", definition, cleanup) for index, definition in proposed.items()}
        old = {index: self._create("current", current[index], cleanup) for index in current if filtered}
        for index, scratch in (*new.items(), *old.items()):
            scratch.copy(name, index, target.indices[index].documents or 0)
        return list(old.values()), list(new.values())

    def _size(self, target: Target) -> int | None:
        with suppress(RefusedError):
            primaries = self._cluster.call("GET", target.name, "_stats", "docs,store")["_all"]["primaries"]
            if (deleted := primaries["docs"]["deleted"]) > _MANY_DELETED * primaries["docs"]["count"]:
                message = (
                    f"{target.name} still counts {count(deleted, 'deleted document')} in its term statistics, "
                    "and a copy does not. That alone can move ranks."
                )
                self._findings.append(Finding(code="deleted_documents", message=message))
            return int(primaries["store"]["size_in_bytes"])
        return None


def _aliases(described: Mapping[str, Any], target: str) -> list[dict[str, Any]]:
    return [alias for name, alias in described.get("aliases", {}).items() if name in target.split(",")]


def _nothing_found(suite: Suite) -> Run:
    missing = sorted(suite.relevant_documents)
    queries = {case.id: query_result(case, [], []) for case in suite.cases}
    return tally(suite, queries, target=Target(name=suite.index, documents=0), missing_documents=missing)


def _add_rejections(change: Comparison, old: Sequence[Scratch], new: Sequence[Scratch]) -> None:
    before = {id_: reason for scratch in old for id_, reason in scratch.rejected.items()}
    after = {id_: reason for scratch in new for id_, reason in scratch.rejected.items()}
    for side, rejected in (("current", before), ("proposed", after)):
        if not rejected:
            continue
        reason = cut(next(iter(rejected.values())), 300)
        message = f"The {side} mapping rejects {count(len(rejected), 'document')} ({some(rejected)}): {reason}"
        change.findings.append(Finding(code="rejected_documents", message=message, documents=list(rejected)))
        if rejected is after:
            change.broken_rules.insert(0, BrokenRule(rule="rejected_documents", message=message))
            change.verdict, change.passed, change.summary = "regressed", False, message
