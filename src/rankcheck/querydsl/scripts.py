"""Which fields a script reads, as far as its text shows."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

# A field's name in quotes, or a parameter that holds it.
_NAME = r"""(?:'([^']+)'|"([^"]+)"|params\.(\w+)|params\[['"](\w+)['"]\])"""
_READS = re.compile(
    r"(?:\bdoc\s*\[|\bdoc\.get\(|\b_source['\"]?\]?\s*\[|\bfield\(|\$\("
    r"|\b(?:cosineSimilarity|dotProduct|l1norm|l2norm|hamming|maxSimDotProduct)\([^,()]+,)\s*" + _NAME
)
_DOTTED = re.compile(r"\b(?:doc|_source)\.([A-Za-z_]\w*)\b(?!\s*\()")


def script_fields(script: Mapping[str, Any] | str) -> Iterator[str]:
    options = {"source": script} if isinstance(script, str) else script
    source, params = str(options.get("source", "")), options.get("params")
    params = params if isinstance(params, dict) else {}
    if options.get("lang") == "knn" and isinstance(params.get("field"), str):  # OpenSearch's exact vector search
        yield params["field"]
    for single, double, *parameter in _READS.findall(source):
        if isinstance(name := single or double or params.get("".join(parameter)), str):
            yield name
    yield from _DOTTED.findall(source)
