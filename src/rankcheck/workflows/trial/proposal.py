"""What is to be tried."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rankcheck.errors import InputError
from rankcheck.files import StrPath
from rankcheck.suite.model import Suite
from rankcheck.wording import quoted
from rankcheck.workflows.trial.definitions import Definition
from rankcheck.workflows.trial.documents import read_documents
from rankcheck.workflows.trial.sources import FileSource

AnyMapping = StrPath | Mapping[str, Any]


@dataclass(frozen=True)
class Proposal:
    """Its files are read before any engine starts, so that a mistake in them is found at once."""

    suite: Suite
    definition: Definition
    baseline_suite: Suite | None
    files: FileSource | None

    @classmethod
    def read(
        cls,
        suite: Suite,
        mapping: AnyMapping,
        baseline_suite: Suite | None,
        documents: StrPath | None,
        baseline_mapping: AnyMapping | None,
    ) -> "Proposal":
        if (documents is None) != (baseline_mapping is None):
            raise InputError("`documents=` and `baseline_mapping=` go together. Give both, or neither.")
        definition, files = Definition.read(mapping), None
        if documents is not None and baseline_mapping is not None:
            files = FileSource(read_documents(documents, suite.id_field), Definition.read(baseline_mapping))
        elif baseline_suite and baseline_suite.index not in ("", suite.index):
            raise InputError(
                f"The suite searches {quoted(suite.index)} and the baseline suite {quoted(baseline_suite.index)}, "
                "but both sides are copied from one index. Name it for both with `index=`."
            )
        return cls(suite, definition, baseline_suite, files)
