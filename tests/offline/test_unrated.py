import csv

import openpyxl
import pytest

from rankcheck import Case, InputError, read_judgments, score, write_unrated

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
