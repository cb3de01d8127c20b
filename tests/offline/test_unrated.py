import csv

import openpyxl
import pytest

from rankcheck import Case, InputError, compare, read_judgments, score, write_unrated
from rankcheck.report.unrated import unrated_table

AWKWARD = ["=1+1", "007", "'quoted", "1e3", "-x", "3/4", "é_x0041_"]


def test_hits_that_could_change_the_score_come_first(cli, tmp_path):
    run = score({"a": ["good"], "b": ["good"]}, {"a": ["good", "later"], "b": ["x", "y", "good", "z"]})
    run.documents = {"x": {"title": "An x"}}
    run.save(tmp_path / "run.json")
    rows = list(csv.DictReader(cli("unrated", tmp_path / "run.json").stdout.splitlines()))
    assert [row["doc_id"] for row in rows] == ["x", "y", "later", "z"]
    assert (rows[0]["rank"], rows[0]["title"]) == ("1", "An x")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_filled_in_sheet_comes_back_as_it_was(tmp_path, suffix):
    path = tmp_path / f"sheet{suffix}"
    run = score([Case(id="01", query="@SUM(A1)", ratings={"good": 1})], {"01": [*AWKWARD, "good"]})
    assert write_unrated(run, path) == len(AWKWARD)
    if suffix == ".csv":
        rows = list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))
        assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([rows[0], *([*row[:3], "2", *row[4:]] for row in rows[1:])])
    else:
        book = openpyxl.load_workbook(path)
        for row in book.active.iter_rows(min_row=2):
            assert {cell.data_type for cell in row[:3]} == {"s"}
            row[3].value = 2
        book.save(path)
    [case] = read_judgments(path)
    assert (case.id, case.query, case.ratings) == ("01", "@SUM(A1)", dict.fromkeys(AWKWARD, 2))
    with pytest.raises(InputError, match="may hold someone's grades"):
        write_unrated(run, path)


def listed(source):
    return [(row[0], row[2]) for row in unrated_table(source)[1:]]


def test_a_comparison_lists_the_hits_of_both_sides_by_what_they_could_decide():
    judgments = {name: ["good"] for name in ("fell", "rose", "same")}
    before = score(judgments, {"fell": ["good", "a"], "rose": ["gone", "good"], "same": ["still", "good"]})
    after = score(judgments, {"fell": ["new", "good", "a"], "rose": ["good"], "same": ["still", "good"]})
    hits = listed(compare(before, after))
    assert set(hits[:2]) == {("fell", "new"), ("rose", "gone")}
    assert hits[2:] == [("fell", "a"), ("same", "still")]
    assert listed(compare(after, before)) == hits


def test_hits_below_every_metric_are_left_out():
    judgments, hits = {"q": ["good"]}, {"q": ["a", "good", "deep"]}
    change = compare(score(judgments, hits, ["mrr@10"]), score(judgments, hits, ["mrr@2"]))
    assert listed(change) == [("q", "a")]


def test_heavy_queries_come_first():
    cases = [Case(id=name, ratings={"good": 1}, weight=weight) for name, weight in (("tail", 1), ("head", 100))]
    before = score(cases, {"tail": ["good"], "head": ["x", "good"]})
    after = score(cases, {"tail": ["a", "good"], "head": ["x", "b", "good"]})
    assert listed(after) == [("head", "x"), ("head", "b"), ("tail", "a")]
    assert listed(compare(before, after))[0][0] == "head"


@pytest.fixture
def run():
    run = score({"q": ["good"]}, {"q": ["x", "good"]})
    run.documents = {"x": {"title": "An x,\nin two lines"}}
    return run


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_sheet_that_nobody_filled_in_is_replaced(tmp_path, run, suffix):
    path = tmp_path / f"sheet{suffix}"
    path.touch()
    assert write_unrated(run, path) == 1
    run.queries["q"].hits.append("y")
    assert write_unrated(run, path) == 2


@pytest.mark.parametrize(
    "text",
    [
        "query_id,query,doc_id,grade,rank,title\nq,,x,0,1,An x\n",
        "query_id,query,doc_id,grade,rank,title,second opinion\nq,,x,,1,An x,3\n",
        "query_id,query,doc_id,grade,rank,title\nq,,x,,1,An x,ask the buyer\n",
        "query_id;query;doc_id;grade;rank\nq;;x;2;1\n",
        "query,doc_id\nq,x\n",
        "\udcff",
    ],
)
def test_no_other_table_is_replaced(tmp_path, run, cli, text):
    path, data = tmp_path / "sheet.csv", text.encode(errors="surrogateescape")
    path.write_bytes(data)
    run.save(tmp_path / "run.json")
    done = cli("compare", tmp_path / "run.json", tmp_path / "run.json", "--unrated", path)
    assert (done.code, "someone's grades" in done.stderr, "--force" in done.stderr) == (2, True, False)
    done = cli("unrated", tmp_path / "run.json", "-o", path)
    assert (done.code, "--force" in done.stderr, path.read_bytes()) == (2, True, data)
    assert cli("unrated", tmp_path / "run.json", "-o", path, "--force").code == 0


def test_a_workbook_with_another_sheet_is_not_replaced(tmp_path, run):
    write_unrated(run, path := tmp_path / "sheet.xlsx")
    book = openpyxl.load_workbook(path)
    book.create_sheet("my grades").append(["x", 3])
    book.save(path)
    with pytest.raises(InputError, match="someone's grades"):
        write_unrated(run, path)
