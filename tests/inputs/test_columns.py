"""Ordinary layouts are read rightly, or asked about. None is misread quietly."""

import json

import pytest

from rankcheck import InputError, Suite, read_judgments

LAMP = {"lamp": {"a": 3, "b": 0}}
SEARCH = 'index: shop\nrequest: {query: {match: {title: "{{query}}"}}}\n'


def as_text(content):
    return content if isinstance(content, str) else json.dumps(content)


def ratings(cases):
    return {case.id: case.ratings for case in cases}


def codes(read):
    return [finding.code for finding in read.findings]


RECORDS = [{"id": "a", "rating": 3}, {"id": "b", "rating": 0}]
ROWS = [{"query": "lamp", "doc_id": "a", "score": "3"}, {"query": "lamp", "doc_id": "b", "score": "0"}]
LAYOUTS = {
    "task ids": "id,rater,query,doc_id,rating\n8,x,lamp,a,3\n8,y,lamp,a,3\n9,x,lamp,b,0\n9,y,lamp,b,0",
    "row ids": "id,query,doc_id,rating\n8,lamp,a,3\n9,lamp,b,0",
    "row ids and text": "id,text,doc_id,rating\n8,lamp,a,3\n9,lamp,b,0",
    "lists of ids and grades": 'query,doc_ids,grade\nlamp,"a,b",3|0',
    "records by query": {"lamp": RECORDS},
    "records by document": {"lamp": {"a": {"grade": 3, "why": "fits"}, "b": {"grade": 0}}},
    "rows under a key": {"version": 2, "rows": ROWS},
    "rows under a suite's key": {"judgments": ROWS},
    "a mapping under a key": {"name": "n", "qrels": LAMP},
    "records under a query": [{"query": "lamp", "found": RECORDS}],
    "and under a key": {"queries": [{"query": "lamp", "ratings": RECORDS}]},
    "a query by its id": {"lamp": {"query": "lamp", "ratings": LAMP["lamp"]}},
    "records with a title": {"lamp": [{**record, "title": "A lamp"} for record in RECORDS]},
    "a document's own fields": [{**row, "doc": {"title": "A lamp"}} for row in ROWS],
    "a document as an object": [
        {"query": "lamp", "document": {"id": one["id"]}, "grade": one["rating"]} for one in RECORDS
    ],
    "rows under several keys": {"first": ROWS[:1], "second": ROWS[1:]},
    "a locale in two spellings": "query,locale,doc_id,grade\nlamp,en-US,a,3\nlamp,en-us,b,0",
    "parallel lists": [{"query": "lamp", "doc_ids": ["a", "b"], "grades": [3, 0]}],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_one_query_with_two_grades(cli, write, layout):
    assert cli("validate", write(as_text(LAYOUTS[layout])), "--format", "json").json()["judgments"] == LAMP


@pytest.mark.parametrize(
    "content",
    [
        'query,relevant_doc_ids\nlamp,"a, b"',
        "query,expected_skus\nlamp,a|b",
        "query,expected_ids\nlamp,a b",
        'query,expected\nlamp,"[""a"", ""b""]"',
        "query,doc_id\nlamp,\"['a', 'b']\"",
        'query,doc_id\nlamp,"[a, b]"',
        "query,expected\nlamp,\"{'a', 'b'}\"",
        "query,relevant_ids\nlamp,\"('a', 'b')\"",
        'query,relevant_ids\nlamp,"{a,b}"',
        {"query": "lamp", "gold_ids": ["a", "b"]},
        {"queries": [{"question": "lamp", "expected_note_ids": ["a", "b"]}]},
        [{"query": "lamp", "relevant": [{"id": "a", "title": "A"}, {"id": "b", "title": "B"}]}],
        {"queries": {"7": "lamp"}, "corpus": {"a": "A lamp."}, "relevant_docs": {"7": ["a", "b"]}},
    ],
)
def test_a_list_of_right_answers_is_not_one_id(write, content):
    [case] = read_judgments(write(as_text(content)))
    assert (case.query, case.ratings) == ("lamp", {"a": 1, "b": 1})


@pytest.mark.parametrize(
    ("content", "role", "name", "expected"),
    [
        ("id,query,objectID,rating\n8,lamp,a,3\n9,lamp,b,0", "document", "objectID", LAMP["lamp"]),
        ("query,id,item_key,rating\nlamp,1,a,3\nlamp,2,b,0", "document", "item_key", LAMP["lamp"]),
        ("query,ref,rating\nlamp,a,3\nlamp,b,0", "document", "ref", LAMP["lamp"]),
        ("query,hotel_id\nlamp,a", "document", "hotel_id", {"a": 1}),
        ("query,id,chunk_key,rating\nlamp,501,a,3\nlamp,507,b,0", "document", "chunk_key", LAMP["lamp"]),
        ("question,filename\nlamp,a", "document", "filename", {"a": 1}),
        ('query,expected\nlamp,"a,b"', "document", "expected", {"a,b": 1}),
        ([{"query": "lamp", "notes_found": ["a"]}], "document", "notes_found", {"a": 1}),
        ([{"query": "lamp", "gold_ids": ["a"], "relevant_ids": ["b"]}], "document", "gold_ids", {"a": 1}),
        ("query,doc_id,stars\nlamp,a,3\nlamp,b,0", "grade", "stars", LAMP["lamp"]),
        ("query,id,ref,grade\nlamp,1,a,3\nlamp,2,b,0\nlamp,3,c,", "document", "ref", LAMP["lamp"]),
        ("query,result_id,doc,grade\nlamp,1,a,3\nlamp,2,b,0\nlamp,3,c,", "document", "doc", LAMP["lamp"]),
        ("query,doc_id,expected_id\nlamp,b,a", "document", "expected_id", {"a": 1}),
        ("query,expected_id,expected_id_2\nlamp,a,b", "document", "expected_id", {"a": 1}),
        ("query,doc_id,score,human_label\nlamp,a,2.5,3\nlamp,b,9.1,0", "grade", "human_label", LAMP["lamp"]),
        ("query,sku,rating,is_relevant\nlamp,a,4.5,3\nlamp,b,4.9,0", "grade", "is_relevant", LAMP["lamp"]),
        ([{"query": "lamp", "doc_ids": ["a", "b"], "labels": [3, 0]}], "grade", "labels", LAMP["lamp"]),
        ("query,doc_ids,stars\nlamp,a|b,3|0", "grade", "stars", LAMP["lamp"]),
        ("query,doc_id,position,clicked\nlamp,a,1,3\nlamp,b,2,0", "grade", "clicked", LAMP["lamp"]),
        ("query,doc_id,stars\nlamp,a,3", "grade", "stars", {"a": 3}),
        ([{"query": "lamp", "docs": [{"id": "a", "stars": 3}]}], "grade", "stars", {"a": 3}),
    ],
)
def test_a_guess_that_could_change_the_score_is_asked_and_the_answer_works(write, content, role, name, expected):
    path = write(as_text(content))
    with pytest.raises(InputError) as caught:
        read_judgments(path)
    assert f'`columns={{"{role}": "{name}"}}`' in str(caught.value)
    assert ratings(read_judgments(path, columns={role: name})) == {"lamp": expected}


@pytest.mark.parametrize("id_", ["{0F8FAD5B-D9CB-469F-A165-70867728950E}", "(Untitled)"])
def test_an_id_in_brackets_is_no_list(write, id_):
    assert ratings(read_judgments(write(f"query,relevant_ids\nlamp,{id_}"))) == {"lamp": {id_: 1}}


def test_an_object_in_a_cell_is_not_cut_into_ids(write):
    with pytest.raises(InputError, match=r"line 2: .* is an object"):
        read_judgments(write("query,relevant_docs\nlamp,\"{'a': 3, 'b': 0}\""))


def test_a_second_column_that_is_named_like_a_grade_is_pointed_out(write):
    assert codes(read_judgments(write("query,doc_id,grade,corrected_grade\nlamp,a,3,0"))) == ["grade_column"]


def test_the_question_is_put_in_the_words_of_a_suite_or_of_the_command(cli, write):
    path = write("query,ref,rating\nlamp,a,3", "j.csv")
    assert "--column document=ref" in cli("validate", path).stderr
    with pytest.raises(InputError, match=r"`columns: \{document: ref\}`"):
        Suite.load(write(SEARCH + "judgments: j.csv", "s.yaml"))
    suite = write(SEARCH + "judgments: j.csv\ncolumns: {document: ref}", "s.yaml")
    assert ratings(Suite.load(suite).cases) == {"lamp": {"a": 3}}


def test_a_suite_can_deny_a_column_and_name_several_params(write):
    write("query,doc_id,aisle,year\ngift,a,toys,2024\ngift,b,books,2024", "j.csv")
    suite = write(SEARCH + "judgments: j.csv\ncolumns: {grade: null, params: [aisle, year]}", "s.yaml")
    assert ratings(Suite.load(suite).cases) == {"gift (toys, 2024)": {"a": 1}, "gift (books, 2024)": {"b": 1}}


def test_validate_shows_each_choice(cli, write):
    path = write("Frage;Artikel;Note;rater;tags;season;title\nlamp;a;3;x;home;fall;A\nlamp;b;0;x;home;fall;B")
    named = ["--column", "query=Frage", "--column", "document=Artikel", "--column", "grade=Note"]
    roles = {"query": "Frage", "document": "Artikel", "grade": "Note", "judge": "rater", "tags": "tags"}
    roles |= {"params": "season", "unused": "title"}
    assert cli("validate", path, *named, "--format", "json").json()["columns"] == {str(path): roles}
    assert "query = Frage; document = Artikel; grade = Note" in cli("validate", path, *named).stdout
    assert "seems to be a table" in cli("validate", path).stderr


@pytest.mark.parametrize(
    ("columns", "message"),
    [({"document": "skuu"}, 'Did you mean "sku"'), ({"documnet": "sku"}, 'Did you mean "document"')],
)
def test_a_slip_in_columns_is_not_passed_over(write, columns, message):
    with pytest.raises(InputError, match=message):
        read_judgments(write("query,doc_id,sku,grade\nlamp,1,a,3"), columns=columns)


def test_a_name_holds_for_the_files_that_have_it_and_never_for_a_sheet(write):
    sheet = write("query_id,query,doc_id,grade,rank,ref\nlamp,lamp,b,0,1,wrong\nlamp,lamp,c,,2,wrong", "sheet")
    assert ratings(read_judgments([write("query,ref,grade\nlamp,a,3"), sheet], columns={"document": "ref"})) == LAMP


def test_a_column_that_describes_the_query_is_no_grade(write):
    [case] = read_judgments(write("question,course,document\nwhen,pottery,a"))
    assert (case.ratings, case.params) == ({"a": 1}, {"course": "pottery"})
    with pytest.raises(InputError, match="no column is named as the grade"):
        read_judgments(write("question,verdict,document\nwhen,bad,a"))


def test_the_same_text_in_two_locales_is_two_queries(write):
    cases = read_judgments(write("query,locale,doc_id,grade\ngift,en,a,3\n,,c,1\ngift,de,b,3\nrug,en,c,1"))
    assert [(case.id, case.query, case.params["locale"], list(case.ratings)) for case in cases] == [
        ("gift (en)", "gift", "en", ["a", "c"]),
        ("gift (de)", "gift", "de", ["b"]),
        ("rug", "rug", "en", ["c"]),
    ]


def test_locales_in_two_files_stay_apart(write):
    files = [
        write(f"query,locale,doc_id,grade\ngift,{locale},a,{grade}", locale) for locale, grade in (("en", 3), ("de", 0))
    ]
    assert ratings(read_judgments(files)) == {"gift": {"a": 3}, "gift (de)": {"a": 0}}


def test_one_id_in_two_locales_is_asked_about(write):
    with pytest.raises(InputError, match="Give each query its own id"):
        read_judgments(write("qid,query,locale,doc_id,grade\n1,gift,en,a,3\n1,gift,de,b,3"))


def test_two_records_of_one_text_with_other_params_are_not_merged(write):
    records = [{"query": "gift", "ratings": {id_: 1}, "filter": [id_]} for id_ in "ab"]
    with pytest.raises(InputError, match='"filter" differs within a query'):
        read_judgments(write(json.dumps(records)))


def test_a_tag_in_a_json_list_may_hold_a_comma(write):
    assert read_judgments(write('{"query": "a", "ratings": {"x": 1}, "tags": ["b, c"]}'))[0].tags == ["b, c"]


def test_what_the_search_fills_in_tells_queries_apart(write):
    path = write("query,aisle,doc_id,grade\ngift,toys,a,3\ngift,books,b,3")
    assert codes(read_judgments(path)) == ["column_varies"]
    suite = Suite(judgments=path, request={"query": {"term": {"aisle": "{{aisle}}"}}})
    assert list(ratings(suite.cases)) == ["gift (toys)", "gift (books)"]


@pytest.mark.parametrize("name", ["language", "query_language"])
def test_a_language_after_the_document_may_be_the_documents(write, name):
    path = write(f"query,doc_id,grade,{name}\nlamp,a,3,en\nlamp,b,0,de")
    with pytest.raises(InputError, match="differs within a query"):
        read_judgments(path)
    assert ratings(read_judgments(path, columns={"params": ""})) == LAMP
    assert len(read_judgments(path, columns={"params": name})) == 2


def test_spellings_that_look_alike_are_one_query_and_one_tag(write):
    rows = ["desk\u00a0lamp,a,3,de\u0301cor", "desk lamp,b,0,", "rug,c,1,d\u00e9cor"]
    cases = read_judgments(write("\n".join(["query,doc_id,grade,tags", *rows])))
    assert ratings(cases) == {"desk lamp": {"a": 3, "b": 0}, "rug": {"c": 1}}
    assert [case.tags for case in cases] == [["d\u00e9cor"]] * 2


def test_repeated_ratings_point_to_a_judge_column(write):
    with pytest.raises(InputError, match='"judge" column would average them'):
        read_judgments(write("query,doc_id,relevance\nlamp,a,2\nlamp,a,3"))


def test_keys_are_searched_for_only_if_they_are_texts(write):
    assert read_judgments(write('{"desk lamp": {"a": 1}}'))[0].query == "desk lamp"
    assert read_judgments(write('{"q1": {"a": 1}}'))[0].query is None
    assert read_judgments(write('{"lamp": {"a": 1}}'), queries={"lamp": "desk lamp"})[0].query == "desk lamp"


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"PAR1\x15\x04\x00\xff" * 9 + b"PAR1", "a Parquet file"),
        ("curl -X POST 'localhost:9200/a/_rank_eval' \\\n -d '{\n\"requests\": []}'", "a curl command"),
        ("<!DOCTYPE html>\n<html>\n</html>", "a web page"),
        ('{"query": {"match": {"title": "lamp"}}}', "a search body"),
        ('{"a": {"b": {"c": {"d": 1}}}, "e": 2}', 'an object with the keys "a", "e"'),
    ],
)
def test_a_foreign_file_gets_one_message_that_says_what_it_is(cli, write, content, kind):
    [problem] = cli("validate", write(content), "--format", "json").json()["problems"]
    assert kind in problem
