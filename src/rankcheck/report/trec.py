"""A run as a TREC results file."""

from collections import Counter

from rankcheck.errors import InputError
from rankcheck.inputs.results.trec import trec_id
from rankcheck.report.view import View
from rankcheck.runs.run import Run


def to_trec(run: Run) -> bytes:
    """The scores count down to 1, because other tools sort by score and would break the engine's ties their own way."""
    if not run.complete:
        raise InputError("An incomplete run is not written as TREC: other tools would take a failure for no hits.")
    tag, lines = trec_id(run.name or "rankcheck"), []
    for id_, query in run.queries.items():
        name = trec_id(id_)
        seen: Counter[str] = Counter()
        for rank, hit in enumerate(query.hits, 1):
            seen[hit] += 1
            # trec_eval refuses a repeat. Under another name it fills its rank and earns nothing, as it does here.
            document = trec_id(hit) + (f"#repeat{seen[hit]}" if seen[hit] > 1 else "")
            lines.append(f"{name} Q0 {document} {rank} {len(query.hits) + 1 - rank} {tag}\n")
    return "".join(lines).encode()


def render(view: View) -> str:
    return to_trec(view.run).decode()
