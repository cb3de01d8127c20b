import gzip
import io
import json
from datetime import date

import openpyxl
import pytest

from rankcheck import InputError, read_judgments

GRADES = {"desk lamp": {"007": 3, "1e3": 0}, "null": {"null": 1}}
CSV = "query,doc_id,grade\ndesk lamp,007,3\ndesk lamp,1e3,0\nnull,null,1\n"
PAIRS = [(query, id_, grade) for query, ratings in GRADES.items() for id_, grade in ratings.items()]


def workbook(rows):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(data)
    return data.getvalue()


def each(shape):
    return [shape(query, ratings) for query, ratings in GRADES.items()]


def rated(ratings, id_key, grade=lambda grade: grade, **more):
    return [{id_key: id_, "rating": grade(value), **more} for id_, value in ratings.items()]


FORMS = {
    "csv": CSV,
    "tsv": CSV.replace(",", "\t"),
    "fenced": f"```csv\n{CSV}```\n",
    "gzip": gzip.compress(CSV.encode()),
    "utf-16": CSV.encode("utf-16"),
    "excel": "\ufeffsep=;\r\nQuery;Document ID;Rating\r\ndesk lamp;007;3,0\r\ndesk lamp;1e3;0\r\nnull;null;1\r\n;;",
    "title": "Judgments for March\n\n" + CSV.replace("\nnull", "\n\n,,\nnull"),
    "query once": "query,doc_id,grade\ndesk lamp,007,3\n,1e3,0\nnull,null,1",
    "blank grade and repeat": CSV + "desk lamp,unjudged,\ndesk lamp,007,3.0\n",
    "a column per judge": "query,docid,Judge 1,Judge 2\ndesk lamp,007,2,4\ndesk lamp,1e3,,0\nnull,null,1,1",
    "final rating": "query,docid,rater1,final_rating\ndesk lamp,007,1,3\ndesk lamp,1e3,1,0\nnull,null,0,1",
    "xlsx": workbook([["Title"], ["query", "id", "grade"], *PAIRS]),
    "json lines": "\n".join(json.dumps(dict(zip(["query", "doc_id", "grade"], row, strict=True))) for row in PAIRS),
    "ranklib": "# grade\tqueryid\tdocId\n# qid:1: desk lamp*1\n# qid:2: null\n3 qid:1 # 007\n0 qid:1 1:.5 # 1e3\n"
    "1 qid:2 # null",
    "quepid case": {"queries": each(lambda query, r: {"query_text": query, "ratings": rated(r, "doc_id")})},
    "quepid book": {
        "query_doc_pairs": [
            {"query_text": query, "doc_id": id_, "judgements": [{"rating": grade}, {"rating": 9, "unrateable": True}]}
            for query, id_, grade in PAIRS
        ]
    },
    "rre": {
        "query_groups": each(
            lambda query, ratings: {
                "queries": [{"placeholders": {"$query": query}}],
                "relevant_documents": {id_: {"gain": grade} for id_, grade in ratings.items()},
            }
        )
    },
    "workbench": {"judgmentRatings": each(lambda q, r: {"query": q, "ratings": rated(r, "docId", "{:.3f}".format)})},
    "rank_eval": {
        "requests": each(lambda q, r: {"id": q, "params": {"text": q}, "ratings": rated(r, "_id", _index="old")})
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_judgments_whatever_the_file_is_called(write, form):
    content = FORMS[form]
    cases = read_judgments(write(json.dumps(content) if isinstance(content, dict) else content))
    assert {case.query: case.ratings for case in cases} == GRADES


@pytest.mark.parametrize(
    "qrels",
    [
        "1 0 a 2\n1 Q0  b\t-1\n2 4.5 c 1",
        "query-id\tcorpus-id\tscore\n1\ta\t2\n1\tb\t-1\n2\tc\t1",
        "1 a 2\n1 b -1\n2 c 1",
    ],
)
@pytest.mark.parametrize(
    "queries",
    [
        '1\t"oak" desk\n2\tNA\n3\tspare',
        'id,text\n1,"""oak"" desk"\n2,NA',
        '{"_id":1,"text":"\\"oak\\" desk"}\n{"_id":2,"text":"NA"}',
    ],
)
def test_qrels_join_their_queries(write, qrels, queries):
    cases = read_judgments(write(qrels, "qrels.tsv"), queries=write(queries))
    assert [(case.query, case.ratings) for case in cases] == [('"oak" desk', {"a": 2, "b": -1}), ("NA", {"c": 1})]


def test_queries_that_mostly_fail_to_join_are_an_error(write):
    with pytest.raises(InputError, match="has only 1 of 3 judged queries"):
        read_judgments(write("1 0 a 1\n2 0 a 1\n3 0 a 1", "qrels"), queries=write("1\ttea\nq2\tpot\nq3\tcup"))


def test_one_expected_id_tags_and_parameters(write):
    [known] = read_judgments(write("query,expected_id\nlamp,sku-1"))
    assert known.ratings == {"sku-1": 1}
    [case] = read_judgments(write("query,id,grade,tags,locale,note\nlamp,a,1,x;y,de,one\nlamp,b,0,x;y,de,two"))
    assert (case.tags, case.params) == (["x", "y"], {"locale": "de"})
    [case] = read_judgments(write("1 0 a 1", "qrels"), queries=write('{"id": 1, "query": "q", "vector": [0.5, 1]}'))
    assert case.params == {"vector": [0.5, 1]}


def test_tags_that_differ_only_in_case_are_one(write):
    cases = read_judgments(write("query,id,grade,tags\na,1,1,HOME\nb,1,1,home\nc,1,1,home"))
    assert [case.tags for case in cases] == [["home"]] * 3


def test_word_grades_go_through_labels(write):
    path = write("id\tquery_id\tproduct_id\tlabel\n0\t5\ta\tExact\n1\t5\tb\tpartial")
    assert read_judgments(path, labels={"Exact": 2, "Partial": 1})[0].ratings == {"a": 2, "b": 1}
    with pytest.raises(InputError, match=r"line 2.*`labels`"):
        read_judgments(path)


def test_judges_are_averaged_it_is_said_and_their_addresses_stay_out(cli, write):
    path = write("query,doc_id,grade,rater\nlamp,a,1,one@example.com\nlamp,a,2,two@example.com")
    done = cli("validate", path, "--format", "json")
    assert done.json()["judgments"] == {"lamp": {"a": 1.5}}
    assert "averaged" in done.stdout and "@" not in done.stdout + done.stderr


def test_a_later_file_overrides_an_earlier_one(write):
    cases = read_judgments([write(CSV, "a"), write("query,doc_id,grade\ndesk lamp,007,1\ndesk lamp,1e3,", "b")])
    assert cases[0].ratings == {"007": 1, "1e3": 0}


def test_validate_lists_every_problem_with_its_line(cli, write):
    done = cli("validate", write(CSV + "desk lamp,007,0\npot,a,high\npot,,1\npot,1.23E+12,1\npot,a,b,1"))
    problems = done.stderr.splitlines()
    assert done.code == 2 and all(f"line {n}:" in text for n, text in zip(range(5, 10), problems, strict=True))
    assert "is rated 0 here and 3 on line 2" in problems[0]


def test_a_workbook_keeps_whole_numbers_whole_and_refuses_an_id_that_became_a_date(write):
    header = ["query", "doc_id", "grade"]
    assert read_judgments(write(workbook([header, ["q", 12345.0, 1]])))[0].ratings == {"12345": 1}
    with pytest.raises(InputError, match="line 2: a spreadsheet has turned"):
        read_judgments(write(workbook([header, ["q", date(2020, 3, 1), 1]])))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (b"\x1f\x8bnot gzip", "damaged"),
        (b"PK\x03\x04not a workbook", "not a readable xlsx"),
        ("1 Q0 a 1 2.5 tag", "holds search results"),
        ('{"q": {"a": 1, "a": 2}}', "is repeated"),
        ("[" * 5000 + "]" * 5000, "line 1|nested deeper"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20)), "aliases expand"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_is_refused_with_its_cause(write, content, message):
    with pytest.raises(InputError, match=message):
        read_judgments(write(content))


def test_a_file_that_unpacks_past_the_limit_is_refused(write):
    from rankcheck.files import read_bytes

    with pytest.raises(InputError, match="limit of 1 MB"):
        read_bytes(write(gzip.compress(bytes(2 << 20))), 1 << 20)


@pytest.mark.parametrize(
    ("name", "queries", "judgments"),
    [
        ("quepid/Chorus_Electronics_basic.csv", 2, 207),
        ("quepid/case.json", 137, 1679),
        ("rre/chorus_demo_rre.json", 2, 207),
        ("ranklib/sample_judgments.txt", 3, 25),
        ("ranklib/title_judgments.txt", 40, 1390),
        ("workbench/esci_us_judgments.json", 150, 6678),
        ("movies/movies-judgments.tsv.gz", 16_279, 384_755),
    ],
)
def test_public_samples(public_data, name, queries, judgments):
    cases = read_judgments(public_data / name)
    assert (len(cases), sum(len(case.ratings) for case in cases)) == (queries, judgments)
