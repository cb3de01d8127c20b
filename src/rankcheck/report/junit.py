"""JUnit XML: a case for the measurement itself, for each rule, and for each query that failed."""

from collections.abc import Iterator
from datetime import UTC
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rankcheck.report import terminal
from rankcheck.report.view import View
from rankcheck.run import Run
from rankcheck.wording import printable, quoted


def render(view: View) -> str:
    title = printable(view.title)
    root = Element("testsuites", name="rankcheck")
    suite = SubElement(root, "testsuite", name=title, timestamp=f"{view.run.created.astimezone(UTC):%Y-%m-%dT%H:%M:%S}")
    properties = SubElement(suite, "properties")
    facts = {"status": view.status, **view.run.scores, "evaluated": view.run.evaluated, "total": view.run.total}
    for name, value in facts.items():
        SubElement(properties, "property", name=printable(name), value="" if value is None else str(value))

    def case(group: str, name: str, outcome: str, message: str | None) -> None:
        made = SubElement(suite, "testcase", classname=f"{title}.{group}", name=printable(name))
        if message is not None:
            SubElement(made, outcome, message=printable(message)).text = printable(message)

    case("run", "every query is measured", "error", None if view.complete else view.summary)
    broken = {rule.rule: rule.message for rule in view.broken_rules} if view.run.queries else {}
    for rule in dict.fromkeys([*_standing_rules(view.run), *broken]):
        if rule in broken or view.complete:
            case("gate", rule, "failure", broken.get(rule))
        else:
            case("gate", rule, "skipped", "Not every query was measured.")
    if view.comparison and view.complete:
        case("gate", "no regression", "failure", None if view.passed else view.summary)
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


def _standing_rules(run: Run) -> Iterator[str]:
    """The floors and expectations, named as they are when broken, so that a case keeps its name from run to run."""
    for tag, metric, _ in run.gate.floors:
        yield f"at_least {metric}" if tag is None else f"at_least {metric} for tag {quoted(tag)}"
    for id_, query in run.queries.items():
        if query.expect:
            yield from (f"expect {id_}: {document} within {rank}" for document, rank in query.expect.within.items())
            yield from (f"expect {id_}: {document} absent" for document in query.expect.absent)
