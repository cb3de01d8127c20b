import gzip
import json
import random

import pytest
import pytrec_eval

from rankcheck import Case, InputError, score, to_trec
from rankcheck.inputs.results import formats as results

JUDGMENTS = {"1": {"b": 1}, "2": {"c": 2}, "absent": {"a": 1}}
TREC = "1 Q0 a 1 2.5 run\n1 Q0 b 2 1.5 run\n2 Q0 c 1 1 run\n"
NAMES = {"recip_rank": "mrr@1000", "P_10": "precision@10", "recall_10": "recall@10", "ndcg_cut_10": "ndcg@10"} | {
    "map_cut_10": "map@10",
    "success_10": "success@10",
}


@pytest.mark.parametrize(
    "content",
    [
        TREC.encode(),
        gzip.compress(TREC.encode()),
        TREC.encode("utf-16"),
        b"\xef\xbb\xbf# made today\r\n1 Q0 b 1 1.5 run\r\n\r\n2\tQ0\tc\t1\t1\trun\r\n1 Q0 a 2 2.5 run",
        b"1\ta\t1\n1\tb\t2\n2\tc\t1\n",
        b"query_id,doc_id,rank\n1,b,2\n1,a,1\n2,c,1",
        json.dumps({"1": {"b": 1.5, "a": 2.5}, "2": {"c": 1}}).encode(),
    ],
    ids=["trec", "gzip", "utf-16", "untidy", "ms marco", "table", "beir"],
)
def test_each_format_scores_like_rankings_in_memory(tmp_path, content):
    (tmp_path / "results").write_bytes(content)
    run = score(JUDGMENTS, tmp_path / "results")
    assert run.scores == score(JUDGMENTS, {1: ["a", "b"], 2: ["c"]}).scores
    assert (run.scores["mrr@10"], run.evaluated) == (0.5, 3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TREC + "2 Q0 d 2\n", "line 4: has 4 columns"),
        (TREC + "2 Q0 d 2 nan run\n", "line 4: column 5 is not a finite number"),
        (TREC + "1 Q0 a 3 1 run\n", 'lists document "a" twice'),
        (TREC.replace("1 Q0", "x Q0").replace("2 Q0", "y Q0"), "Check that they belong together"),
    ],
)
def test_a_faulty_results_file_is_refused(tmp_path, content, message):
    (tmp_path / "results").write_text(content)
    with pytest.raises(InputError, match=message):
        score(JUDGMENTS, tmp_path / "results")


@pytest.mark.parametrize("seed", range(12))
def test_random_runs_with_ties_match_pytrec_eval_in_any_order_of_lines(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(results, "_BLOCK", rng.choice([200, 1000, 65536]))
    documents = [f"d{n}" for n in range(60)]
    qrels = {f"q{n}": {id_: rng.randint(0, 3) for id_ in rng.sample(documents, 20)} for n in range(15)}
    found = {q: {id_: rng.randint(0, 30) / 4 for id_ in rng.sample(documents, rng.randint(1, 60))} for q in qrels}
    lines = [f"{q} Q0 {id_} 0 {hits[id_]} t\n" for q, hits in found.items() for id_ in sorted(hits, key=hits.get)[::-1]]
    if seed % 2:
        rng.shuffle(lines)
    (tmp_path / "results").write_text("".join(lines))
    names = {theirs: ours for theirs, ours in NAMES.items() if ours.endswith("@10")}
    run = score(qrels, tmp_path / "results", list(names.values()))
    for query, expected in pytrec_eval.RelevanceEvaluator(qrels, set(names)).evaluate(found).items():
        assert run.queries[query].scores == pytest.approx({names[name]: value for name, value in expected.items()})


@pytest.mark.parametrize(
    ("expected", "qrels", "found", "threshold"),
    [
        ("out.test.aq", "qrels.test", "results.test", 1),
        ("out.test.aq", "qrels.test.with-comments", "results.test", 1),
        ("out.test.aqc", "qrels.test", "results.trunc", 1),
        ("out.test.aql", "qrels.rel_level", "results.test", 2),
    ],
)
def test_trec_evals_own_expected_output(cli, public_data, expected, qrels, found, threshold):
    folder, metrics = public_data / "trec_eval", [f"--metric={name}" for name in NAMES.values()]
    run = cli("score", folder / qrels, folder / found, *metrics, "--threshold", threshold, "--format", "json").json()
    rows = [row for row in map(str.split, (folder / expected).read_text().splitlines()) if row[0] in NAMES]
    assert len(rows) == 4 * len(NAMES)
    for name, query, value in rows:
        assert f"{(run if query == 'all' else run['queries'][query])['scores'][NAMES[name]]:.4f}" == value


def test_a_stored_run_is_not_scored_deeper_than_an_expect_rule_had_it_searched():
    cases = [Case(id="q", ratings={"d25": 1}, expect={"within": {"d0": 20}})]
    run = score(cases, {"q": [f"d{n}" for n in range(30)]})
    with pytest.raises(InputError, match="holds only the top 20 hits"):
        score(cases, run, ["mrr@30"])


def test_another_tool_orders_an_exported_run_as_we_do():
    run = score({"q": {"a": 1}}, {"q": ["z", "a", "m"]})
    exported = pytrec_eval.parse_run(to_trec(run).decode().splitlines())
    assert pytrec_eval.RelevanceEvaluator({"q": {"a": 1}}, {"recip_rank"}).evaluate(exported)["q"]["recip_rank"] == 0.5


@pytest.mark.parametrize(
    ("content", "finding"),
    [
        ("query_id,doc_id,rank,score\n1,b,1,0.1\n1,a,2,0.4\n2,c,1,0.2\n2,a,2,0.9", ["scores_rise"]),
        ("query_id,doc_id,distance\n1,a,0.4\n1,b,0.1\n2,c,0.2", []),
        ("qid,docid,docno,rank,score\n1,17,b,0,9.1\n2,5,c,0,2", []),
        ("query_id;doc_id;score\n1;a;1,25\n1;b;1,5\n2;c;2,5", []),
        (json.dumps({"hits": [{"qid": 1, "doc_id": "b", "rank": 1}, {"qid": 2, "doc_id": "c", "rank": 1}]}), []),
        (json.dumps({1: [{"id": "a", "score": 1}, {"id": "b", "score": 2}], 2: [{"id": "c", "score": 1}]}), []),
    ],
    ids=["distances", "named distances", "docno", "decimal comma", "under a key", "by query"],
)
def test_a_table_of_results_is_read_as_it_is_meant(tmp_path, content, finding):
    (tmp_path / "results").write_text(content)
    run = score({"1": {"a": 0, "b": 1}, "2": {"a": 0, "c": 1}}, tmp_path / "results")
    assert (run.scores["mrr@10"], [one.code for one in run.findings]) == (1, finding)


def test_a_rank_and_a_score_that_disagree_are_asked_about(cli, tmp_path):
    (qrels := tmp_path / "qrels").write_text("1 0 b 1")
    (hits := tmp_path / "hits").write_text("query_id,ref,rank,score\n1,a,1,5\n1,b,2,9\n1,c,3,1")
    command = ["score", qrels, hits, "--format", "json", "--column", "document=ref"]
    assert "--column rank=rank or --column score=score" in cli(*command).stderr
    assert [cli(*command, "--column", f"{by}={by}").json()["scores"]["mrr@10"] for by in ("rank", "score")] == [0.5, 1]
    assert "no table that was read has" in cli(*command, "--column", "rank=rank", "--column", "grade=x").stderr


def test_distances_in_a_trec_file_get_a_finding(tmp_path):
    (tmp_path / "results").write_text("1 Q0 b 1 0.1 run\n1 Q0 a 2 0.4 run\n2 Q0 c 1 1 run\n")
    assert score(JUDGMENTS, tmp_path / "results").findings[0].code == "scores_rise"


@pytest.mark.parametrize("block", [len(TREC), 65536])
def test_two_runs_in_one_file_are_refused(tmp_path, monkeypatch, block):
    monkeypatch.setattr(results, "_BLOCK", block)
    (tmp_path / "results").write_text(TREC + "1 Q0 x 1 90 dense\n")
    with pytest.raises(InputError, match='line 4: there are two run tags, "run" and "dense"'):
        score(JUDGMENTS, tmp_path / "results")


@pytest.mark.parametrize(
    ("high", "low"), [("2.5", "-0.25"), (".5", "0.25"), ("3", "2.5"), ("1.5e1", "09.5"), ("+2.", "1.0")]
)
def test_scores_are_read_however_they_are_spelt(tmp_path, high, low):
    (tmp_path / "run").write_text(f"q Q0 best 1 {high} tag\nq Q0 worst 2 {low} tag\n")
    query = score({"q": ["best"]}, tmp_path / "run").queries["q"]
    assert (query.hits, query.hit_scores) == (["best", "worst"], [float(high), float(low)])
