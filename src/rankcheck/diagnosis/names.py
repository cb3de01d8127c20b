"""How evidence names a document, and writes a score."""

from collections.abc import Mapping

from rankcheck.diagnosis.score_tree import Functions
from rankcheck.runs.run import Run
from rankcheck.wording import cut, quoted

_LONGEST_TITLE = 50


def title(document: str, *runs: Run) -> str | None:
    """The first of its summary fields that holds text."""
    for run in runs:
        fields = run.documents.get(document, {})
        for name in (*(run.search.summary_fields if run.search else ()), *fields):
            value = fields.get(name)
            value = value[0] if isinstance(value, list) and value else value
            if isinstance(value, str) and value.strip():
                return cut(" ".join(value.split()), _LONGEST_TITLE)
    return None


def names(documents: list[str], *runs: Run) -> dict[str, str]:
    """Each by its title where it has one. The id is added where two share a title."""
    titles = {document: title(document, *runs) for document in documents}
    shared = len(set(titles.values())) < len(titles)
    return {
        document: document if text is None else f"{quoted(text)} [{document}]" if shared else quoted(text)
        for document, text in titles.items()
    }


def judgment(document: str, grades: Mapping[str, float]) -> str:
    return f"grade {grades[document]:g}" if document in grades else "unjudged"


def number(value: float) -> str:
    return f"{value:.3g}" if abs(value) < 1000 else f"{value:,.0f}"


def function_values(name: str, *scored: Functions) -> str:
    """What one function gives each document: "1.5 against nothing"."""
    return " against ".join(number(one.by_name[name]) if name in one.by_name else "nothing" for one in scored)


def arrow(before: float, after: float) -> str:
    """With as many digits as it takes to tell the two apart."""
    if number(before) == number(after):
        return f"{before:.6g} → {after:.6g}"
    return f"{number(before)} → {number(after)}"
