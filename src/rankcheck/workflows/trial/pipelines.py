"""Ingest pipelines. They are only simulated: a real run could send a document to an index that is not ours."""

import json
import re
from collections.abc import Sequence

from rankcheck.cluster.client import Cluster
from rankcheck.errors import InputError, RefusedError
from rankcheck.findings import Finding
from rankcheck.wording import quoted, some
from rankcheck.workflows.trial.definitions import Definition
from rankcheck.workflows.trial.documents import Document, rejection_reason
from rankcheck.workflows.trial.scratch import Pair, Scratch

# A `pipeline` processor runs another pipeline, which may hold one of the others.
_INFERRING = re.compile(r'"(inference|ml_inference|text_embedding|text_image_embedding|sparse_encoding|pipeline)": \{')


def pipelines_to_apply(definition: Definition, applied: Sequence[str]) -> list[str]:
    """Those of its pipelines that are still to run on documents which have been through `applied`."""
    wanted = list(definition.pipelines.values())
    if wanted[: len(applied)] != list(applied):
        raise InputError(
            f"{definition.origin}: changes the ingest pipelines from {some(applied)} to {some(wanted) or 'none'}, and "
            "a copy cannot undo what the current ones did to each document. Give the raw documents with "
            "`documents=` and `baseline_mapping=`."
        )
    return wanted[len(applied) :]


def may_run_inference(cluster: Cluster, pipeline: str, origin: str) -> bool:
    """Raises if the pipeline cannot be read, as it then cannot be simulated either."""
    try:
        return bool(_INFERRING.search(json.dumps(cluster.call("GET", "_ingest", "pipeline", pipeline))))
    except RefusedError as error:
        if error.status == 404:
            problem = "which this cluster lacks. Create it, or take the setting out if the documents need none"
        elif error.status == 403:
            problem = "which you may not read. Give the cluster privilege `read_pipeline`"
        else:
            raise
        raise InputError(f"{origin}: names the ingest pipeline {quoted(pipeline)}, {problem}.") from None


def pipeline_findings(pairs: Sequence[Pair]) -> list[Finding]:
    """A comparison's differences show mappings and requests, but not this."""
    sides = [{name: None for scratch in side for name in scratch.pipelines} for side in zip(*pairs, strict=True)]
    if not any(sides):
        return []
    old, new = (some(names) or "none" for names in sides)
    message = f"Ingest pipelines run on the documents: {old} for the current mapping, and {new} for the proposed one."
    return [Finding(code="pipeline_applied", message=message)]


def simulate(scratch: Scratch, pipeline: str, documents: Sequence[Document]) -> list[Document]:
    """What the pipeline makes of the documents. One on which it fails is rejected."""
    if not documents:
        return []
    given = [
        {"_index": scratch.name, "_id": id_, "_source": source} | ({"_routing": routing} if routing else {})
        for id_, source, routing in documents
    ]
    results = scratch.cluster.call("POST", "_ingest", "pipeline", pipeline, "_simulate", body={"docs": given})["docs"]
    processed = []
    for document, result in zip(documents, results, strict=True):
        if not result:
            continue  # a `drop` processor
        if "error" in result:
            scratch.rejected[document.id] = rejection_reason(result["error"])
        elif (made := result["doc"])["_index"] != scratch.name:
            raise InputError(
                f"{scratch.definition.origin}: the ingest pipeline {quoted(pipeline)} sends documents to another "
                f"index, {made['_index']}, which a copy cannot follow. Try the mapping of that index."
            )
        else:
            processed.append(Document(made["_id"], made["_source"], made.get("_routing")))
    return processed
