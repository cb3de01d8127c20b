"""What a baseline holds, and when a check passes."""

import random

import pytest

from rankcheck import Case, Gate, Run, Suite, compare, evaluate
from rankcheck.pytest_plugin.baseline import Baseline
from tests.support.making import FAILED, make_run


@pytest.fixture
def notes():
    return []


@pytest.fixture
def baseline(tmp_path, notes):
    return lambda update=False: Baseline(
        tmp_path / "test_shop.py", "TestShop::test_it", update=update, note=notes.append
    )


@pytest.fixture
def file(tmp_path):
    return tmp_path / "baselines/test_shop/TestShop.test_it.json"


def test_a_line_per_query_in_order_and_only_the_moved_one_changes(baseline, file):
    baseline(update=True).check(make_run([1] * 12))
    before = file.read_text().splitlines()
    assert [line.split('"')[1] for line in before if line.startswith('    "')] == sorted(f"q{n}" for n in range(12))
    baseline(update=True).check(make_run([1] * 11 + [2]))
    changed = [line for line in file.read_text().splitlines() if line not in before and line.startswith('    "')]
    assert [line.split('"')[1] for line in changed] == ["q11"]
    assert Run.load(file).scores == make_run([1] * 11 + [2]).scores


def test_another_index_with_the_same_content_gives_the_same_bytes(baseline, file, notes, cluster, make_index):
    vector = [random.Random(number).random() for number in range(384)]

    def measure(title, order=1):
        documents = {"1": {"title": "green tea"}, "2": {"title": "tea"}, "3": {"title": "coffee"}}
        index = make_index(documents, {"properties": {"title": {"type": title}}})
        # Not every engine has a vector query.
        numbers = {"terms": {"v": vector}}
        cases = [Case(id=text, query=text, ratings={"1": 1}) for text in ("tea", "green")[::order]]
        return cluster.evaluate(
            Suite(index=index, cases=cases),
            request=lambda case: {"query": {"bool": {"must": {"match": {"title": case.query}}, "should": numbers}}},
        )

    first = measure("text")
    baseline(update=True).check(first)
    written = file.read_bytes()
    assert str(vector[5])[:8].encode() not in written
    file.unlink()
    again = measure("text", order=-1)
    baseline(update=True).check(again)
    assert file.read_bytes() == written
    change = baseline().check(first)
    assert (change.verdict, change.differences) == ("unchanged", [])
    broken = measure("keyword")
    with pytest.raises(AssertionError, match="type text → keyword") as failure:
        baseline().check(broken)
    assert compare(first, broken).summary in str(failure.value)


def test_noise_in_scores_and_converted_line_ends_are_no_change(baseline, file, notes):
    def measure(score):
        return evaluate([Case(id="tea", query="tea", ratings={"a": 1})], search=lambda case: [("a", score)])

    baseline(update=True).check(measure(0.8123456))
    file.write_bytes(written := file.read_bytes().replace(b"\n", b"\r\n"))
    baseline(update=True).check(measure(0.8123457))
    assert (file.read_bytes(), len(notes)) == (written, 1)
    baseline(update=True).check(measure(0.9))
    assert notes[1].startswith("Updated")


@pytest.mark.parametrize("vector", [[0.25, 0.5, 0.125], [125] * 64, {f"token{n}": 0.125 for n in range(40)}])
def test_no_kind_of_vector_is_stored(vector, baseline, file):
    cases = [Case(id="tea", query="tea", ratings={"a": 1}, params={"v": vector, "near": [52.5, 13.25]})]
    baseline(update=True).check(evaluate(cases, search=lambda case: ["a"]))
    params = Run.load(file).queries["tea"].params
    assert (params["v"].startswith("vector "), params["near"]) == (True, [52.5, 13.25])


def test_an_incomplete_run_never_becomes_the_baseline(baseline, file):
    baseline(update=True).check(make_run([1, 1]))
    written = file.read_bytes()
    for update in (True, False):
        with pytest.raises(AssertionError, match=r"(?s)incomplete run.*cannot parse q1"):
            baseline(update).check(make_run([1, FAILED]))
    assert file.read_bytes() == written


def test_an_update_does_not_excuse_a_broken_floor(baseline):
    with pytest.raises(AssertionError, match=r"(?s)below its floor.*no new baseline can mend"):
        baseline(update=True).check(make_run([2], gate=Gate(at_least={"mrr@10": 0.9})))


def test_a_damaged_baseline_fails_and_can_be_replaced(baseline, file):
    file.parent.mkdir(parents=True)
    file.write_text("<<<<<<< HEAD")
    with pytest.raises(AssertionError, match=r"(?s)damaged.*--rankcheck-update"):
        baseline().check(make_run([1]))
    assert baseline(update=True).check(make_run([1])).passed


def test_a_baseline_that_has_fallen_behind_is_told(baseline, notes):
    baseline(update=True).check(make_run([2] * 12))
    assert baseline().check(make_run([1] * 14)).verdict == "improved"
    assert ("Search is better" in notes[1], "lacks 2 queries" in notes[2]) == (True, True)


def test_named_checks(baseline, file):
    writer = baseline(update=True)
    writer.check(make_run([1]), "head")
    writer.check(make_run([5]), "tail")
    assert baseline().check(make_run([5]), "tail").passed
    with pytest.raises(ValueError, match="Give each its own"):
        writer.check(make_run([1]), "head")
