"""JUnit XML: a case for the measurement itself, for each rule, and for each query that failed."""

from collections.abc import Iterator
from datetime import UTC
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rankcheck.report import terminal
from rankcheck.report.view import View
from rankcheck.runs.rules import check_rules
from rankcheck.wording import printable, quoted


def render(view: View) -> str:
    title = printable(view.title)
    root = Element("testsuites", name="rankcheck")
    suite = SubElement(root, "testsuite", name=title, timestamp=f"{view.run.created.astimezone(UTC):%Y-%m-%dT%H:%M:%S}")
    properties = SubElement(suite, "properties")
    for name, value in _properties(view):
        if value is not None:
            SubElement(properties, "property", name=printable(name), value=str(value))

    def case(group: str, name: str, outcome: str, message: str | None) -> None:
        made = SubElement(suite, "testcase", classname=f"{title}.{group}", name=printable(name))
        if message is not None:
            SubElement(made, outcome, message=printable(message)).text = printable(message)

    case("run", "every query is measured", "error", None if view.complete else view.summary)
    broken = {rule.rule: rule.message for rule in view.broken_rules} if view.run.queries else {}
    standing = [outcome.rule for outcome in check_rules(view.run.gate, view.run.queries)]
    for rule in dict.fromkeys([*standing, *broken]):
        if rule in broken or view.complete:
            case("gate", rule, "failure", broken.get(rule))
        else:
            case("gate", rule, "skipped", "Not every query was measured.")
    if view.comparison and view.complete:
        case("gate", "no regression", "failure", None if view.passed else _verdict(view))
    for id_, failure in view.run.failures.items():
        if failure.reason != view.run.error:  # else the first case says it, once
            name = f"{id_} {quoted(failure.text)}" if failure.text else id_
            case("queries", name, "error", f"{failure.type}: {failure.reason}")
    SubElement(suite, "system-out").text = terminal.render(view)
    tags = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    for element in (root, suite):
        element.attrib |= {name: str(len(suite.findall(tag))) for name, tag in tags.items()}
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode") + "\n"


def _verdict(view: View) -> str:
    return " ".join(["".join(view.lead), *view.notes])


def _properties(view: View) -> Iterator[tuple[str, str | float | None]]:
    run = view.run
    yield "status", view.status
    yield from run.scores.items()
    yield from ((f"unweighted {name}", score) for name, score in (run.unweighted_scores or {}).items())
    yield "evaluated", run.evaluated
    yield "total", run.total
    yield "effective_queries", run.effective_queries
    yield "judged_share", run.judged_share
    yield "empty_share", run.empty_share
    if view.comparison:
        yield "baseline_judged_share", view.comparison.baseline.judged_share
        yield "overlap", view.comparison.overlap.mean
        yield "first_hit_changed", view.comparison.overlap.first_hit_changed
