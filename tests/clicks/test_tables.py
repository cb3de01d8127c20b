"""However a table is saved, it gives the same judgments; and a bad one gives an error that tells nothing private."""

import gzip
import json
import pickle
from collections import Counter

import openpyxl
import pytest

from rankcheck import InputError, Suite, judgments_from_clicks, read_judgments
from rankcheck.inputs.clicks import counts

SECRET = "s3ss10n"
# Query, document, position, impressions and clicks.
COUNTS = [
    ("café", "007", 1, 1200, 120),
    ("café", "b", 2, 1200, 300),
    ("café", "c", 3, 1100, 0),
    ('=27" tv', "b", 1, 40, 20),
    ('=27" tv', "d", 2, 40, 1),
]
IMPRESSIONS = [(query, id_, at, n < clicks) for query, id_, at, shown, clicks in COUNTS for n in range(shown)]
HEADER = ("query", "doc_id", "position", "impressions", "clicks")


def table(rows, separator=",", quote=True, end="\n"):
    def cell(value):
        return '"' + value.replace('"', '""') + '"' if quote and '"' in str(value) else str(value)

    return "".join(separator.join(map(cell, row)) + end for row in rows)


def impressions(header="session_id,query,doc_id,position,clicked", flags=(0, 1), shift=0, **options):
    rows = [(SECRET, query, id_, at + shift, flags[clicked]) for query, id_, at, clicked in IMPRESSIONS]
    return table([header.split(","), *rows], **options)


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(content, name="log"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


@pytest.fixture
def expected(log):
    return list(judgments_from_clicks(log(table([HEADER, *COUNTS]), "plain")).rows())


LAYOUTS = {
    "impressions": impressions,
    "true and false": lambda: impressions(flags=("False", "TRUE")),
    "blank for no click": lambda: impressions(flags=("", "1.0")),
    "from zero": lambda: impressions(shift=-1),
    "other headers": lambda: impressions("id,Search Term,Product ID,Rank,Is Clicked"),
    "tabs, raw quotes": lambda: impressions(separator="\t", quote=False, flags="ft"),
    "tabs, doubled quotes": lambda: impressions(separator="\t"),
    "bars": lambda: impressions(separator="|", end="\r\n"),
    "title": lambda: "Search clicks, by query\n\n" + impressions() + "\n,,,,\n",
    "gzip": lambda: gzip.compress(impressions().encode()),
    "utf-16": lambda: impressions(separator="\t").encode("utf-16"),
    "utf-8 mark": lambda: impressions().encode("utf-8-sig"),
    "windows": lambda: impressions().encode("cp1252"),
    "joined files": lambda: table([HEADER, *COUNTS[:2], HEADER, *COUNTS[2:]]),
    "stray spaces": lambda: table([HEADER, *COUNTS]).replace("café,b", "café ,b "),
    "thousands": lambda: table([HEADER, *COUNTS]).replace("1200", '"1,200"'),
    "german": lambda: table([HEADER, *COUNTS], ";").replace("1200", "1.200").replace(";2;", ";2,4;"),
    "thousands and semicolons": lambda: table([HEADER, *COUNTS], ";").replace("1200", "1,200"),
    "counts under a flag's name": lambda: table([(*HEADER[:3], "shown", "clicked"), *COUNTS]),
    "grouped by a flag": lambda: table(
        [(*HEADER[:3], "clicked", "count"), *((*row, times) for row, times in Counter(IMPRESSIONS).items())]
    ),
    "total row": lambda: table([HEADER, *COUNTS, ("Total", "", "", 3580, 441)]),
    "json lines": lambda: "\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in COUNTS),
    "json array": lambda: json.dumps([dict(zip(HEADER, row, strict=True)) for row in COUNTS], indent=1),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout, log, expected):
    assert list(judgments_from_clicks(log(LAYOUTS[layout]())).rows()) == expected


@pytest.mark.parametrize("name", ["Locale", "page"])
def test_a_column_that_may_part_the_searches_is_pointed_out(log, name):
    assert f'The column "{name}" is ignored' in str(judgments_from_clicks(log(impressions(f"{name},q,sku,rank,click"))))


def test_a_workbook(log, expected):
    book = openpyxl.Workbook()
    for row in [("Clicks",), HEADER, *COUNTS[:3]]:
        book.active.append(row)
    book.save("log.xlsx")
    assert list(judgments_from_clicks(["log.xlsx", log(table([HEADER, *COUNTS[3:]]))]).rows()) == expected


def test_a_log_that_is_longer_than_the_buffer(log, expected, monkeypatch):
    monkeypatch.setattr(counts, "_BUFFERED_ROWS", 500)
    assert list(judgments_from_clicks(log(impressions())).rows()) == expected


def test_a_few_zeros_do_not_move_the_top(log, expected):
    judgments = judgments_from_clicks(log(impressions() + "s,café,b,0,1\ns,café,b,-1,1\ns,café,b,101,1\n"))
    assert list(judgments.rows()) == expected
    assert {"Positions start at 1 in log.", "Left out 3 impressions outside the first 100 positions."} < {
        *judgments.notes
    }


def test_the_command_writes_judgments_that_can_be_read_back(cli, log, tmp_path):
    done = cli(
        "clicks", log(impressions("who,kw,obj,position,hit")), *("--column", "query=kw"), "--column=document=obj"
    )
    assert (done.code, "hold the clicks. Name it with --column" in done.stderr) == (2, True)
    done = cli("clicks", "log", "--column=query=kw", "--column=document=OBJ", "--column=clicks=hit", "-o", "j.csv")
    assert done.code == 0, done.stderr
    assert "Columns: query=kw, document=obj, position=position, clicks=hit." in done.stderr
    written = (tmp_path / "j.csv").read_text(encoding="utf-8-sig")
    assert [line.split(",")[::3] for line in written.splitlines()[:2]] == [["query", "weight"], ["café", "1200"]]
    assert "'=27" in written
    assert SECRET not in written + done.stdout + done.stderr
    cases = {case.query: list(case.ratings) for case in read_judgments("j.csv")}
    assert cases == {"café": ["b", "007", "c"], '=27" tv': ["b", "d"]}
    request = log('{"query": {"match": {"title": "{{query}}"}}}', "request.json")
    assert cli("init", "j.csv", "--index", "shop", "--request", request).code == 0
    assert [case.weight for case in Suite.load("suite.yaml").cases] == [1200, 40]


def test_nothing_is_overwritten_unasked(cli, log, tmp_path):
    log(impressions(), "log.csv")
    log("mine", "judgments.csv")
    done = cli("clicks", "log.csv")
    assert (done.code, "--force" in done.stderr, (tmp_path / "judgments.csv").read_text()) == (2, True, "mine")
    assert cli("clicks", "log.csv", "-o", "log.csv", "--force").code == 2
    assert cli("clicks", "log.csv", "--force").code == 0
    with pytest.raises(InputError, match="already exists"):
        judgments_from_clicks("log.csv").save("judgments.csv")


def test_the_result_pickles(log, expected):
    assert list(pickle.loads(pickle.dumps(judgments_from_clicks(log(impressions())))).rows()) == expected


TOP = "query,doc_id,position,clicked,session\n"
FAULTS = {
    "": "is empty",
    f"{SECRET},tea,a,1,0\n": "needs a header",
    f"{SECRET},search,click,1,0\n": "no column is known to hold the document",
    f"id,query,position,clicked\n{SECRET},tea,1,0\n": "no column is known to hold the document",
    f"query_id,doc_id,position,clicked\n{SECRET},a,1,0\n": "no column is known to hold the query",
    "query,doc_id,sku,position,clicked\n": 'could be "doc_id" or "sku"',
    f"{TOP}tea,a,1,0,s\ntea,a,{SECRET},0,s\n": "line 3: the position is not a number",
    f"{TOP}tea,a,1,{SECRET},s\n": "line 2: the cell for clicks",
    f"{TOP}tea,a,1,0.25,s\n": "line 2: the cell for clicks",
    f"{TOP}tea,green,a,1,0,{SECRET}\n": "line 2: has 6 cells",
    f'{TOP}"tea,a,1,0,{SECRET}\ntv 27",a,1,0,s\n': "line 2: a query or document runs over several lines",
    f'{TOP}"tea,a,1,0,{SECRET}\n': "line 2: a cell opens with a quote",
    f'{{"query": "tea"}}\n{{"session": {SECRET}}}\n': "line 2: is not valid JSON",
    TOP: "holds no impression",
    f"{TOP}tea,a,1,0,s\n": "no impression was clicked",
    f"{TOP}tea,a,1,1,s\n": "every impression was clicked",
    f"{TOP}tea,a,1,50,s\ntea,b,2,0,s\n": "most clicks have no impression",
    f"{TOP}tea,a,1,1,s\ntea,b,2,0,s\n": "no document has enough evidence",
    b"PAR1\x81\x00\x8d": "is not text",
}


@pytest.mark.parametrize(("content", "cause"), FAULTS.items(), ids=range(len(FAULTS)))
def test_faults(content, cause, cli, log, tmp_path):
    done = cli("clicks", log(content))
    assert (done.code, cause in done.stderr) == (2, True), done.stderr
    assert SECRET not in done.stderr
    assert not (tmp_path / "judgments.csv").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--column", "document=session_id"], "says who searched"),
        (["--column", "documnet=doc_id"], 'Did you mean "document"'),
        (["--column", "document=nothing"], 'no column is called "nothing"'),
        (["--column", "document=query", "--column", "query=query"], "two roles"),
        (["--first-position", "2"], "--first-position must be 0 or 1"),
        (["--bias-exponent", "nan"], "--bias-exponent must be"),
        (["--min-impressions", "0"], "--min-impressions must be"),
        (["-o", "judgments.xlsx"], "written as CSV"),
        (["log"], "named twice"),
    ],
)
def test_bad_options(arguments, cause, cli, log):
    done = cli("clicks", log(impressions()), *arguments)
    assert (done.code, cause in done.stderr) == (2, True), done.stderr
