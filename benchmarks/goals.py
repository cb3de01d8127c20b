"""rankcheck beside what people do by hand. Each function prints rows of one table."""

import json
import sys
from pathlib import Path

import inputs
from timing import RANKCHECK, check_equal, in_turn, measure, row

from rankcheck import Cluster

PEERS = Path(__file__).with_name("peers")
SERVERS_FOUR = ["mrr@10", "es_ndcg@10", "es_precision@10", "recall@10"]
TREC_FOUR = ["mrr@10", "ndcg@10", "precision@10", "recall@10"]
LIBRARY_RUN = """
import sys
from rankcheck import Cluster, Suite
url, suite, output, *metrics = sys.argv[1:]
with Cluster(url) as cluster:
    cluster.evaluate(Suite.load(suite, metrics=metrics)).save(output)
"""
LIBRARY_SCORE = "import sys, rankcheck; rankcheck.score(*sys.argv[1:3]).save(sys.argv[3])"


def race(work, peer_name, commands, outputs, rounds):
    """`commands` are our command, our library and the peer."""
    command, library, peer = in_turn(commands, rounds)
    for output in outputs:
        check_equal(json.loads(output.read_bytes())["scores"], json.loads(peer.output))
    ratios = (f"{peer.seconds / ours.seconds:.2f}x" for ours in (command, library))
    row(work, command, library, f"{peer_name}: {peer}", ", ".join(ratios))


def warm_up(url, suite):
    """The engine compiles each endpoint's code as it is used."""
    measure([RANKCHECK, "run", suite, "--url", url, "--confirm"])


def live_race(work, url, suite, metrics, rounds):
    outputs = [suite.with_name("command.json"), suite.with_name("library.json")]
    loops = metrics == TREC_FOUR
    commands = [
        [RANKCHECK, "run", suite, "--url", url, "-o", outputs[0], *(f"--metric={name}" for name in metrics)],
        [sys.executable, "-c", LIBRARY_RUN, url, suite, outputs[1], *metrics],
        [sys.executable, PEERS / "search_loop.py", url, suite]
        if loops
        else [sys.executable, PEERS / "bare_rank_eval.py", url, suite, *metrics],
    ]
    name = "`_search` loop" if loops else "four bare calls" if metrics[1:] else "one bare call"
    race(f"{work}, {'four metrics' if metrics[1:] else 'MRR'}", name, commands, outputs, rounds)


def live_races(work, url, suite, shards, rounds):
    work = work if shards == 1 else f"{work}, {shards} shards"
    for metrics in [SERVERS_FOUR, ["mrr@10"], *([TREC_FOUR] if shards == 1 else [])]:
        live_race(work, url, suite, metrics, rounds)


def synthetic(folder, rounds, url):
    documents, index = inputs.corpus(200_000), "rankcheck-bench"
    for shards in (3, 1):
        with Cluster(url) as cluster:
            inputs.load(cluster, index, documents, inputs.TEXT, shards)
        suite = inputs.write_suite(folder / "s.json", index, ["title", "body"], inputs.judgments(documents, 7000))
        warm_up(url, suite)
        live_races("7,000 queries", url, suite, shards, rounds)
    suite = inputs.write_suite(folder / "s.json", index, ["title", "body"], inputs.judgments(documents, 50))
    live_race("50 queries", url, suite, SERVERS_FOUR, 3 * rounds)


def movies(folder, rounds, url):
    documents, mappings, rows = inputs.movies()
    for shards in (3, 1):
        with Cluster(url) as cluster:
            inputs.load(cluster, "rankcheck-bench", documents, mappings, shards)
        suite = inputs.write_suite(folder / "movies.json", "rankcheck-bench", inputs.MOVIE_FIELDS, rows)
        warm_up(url, suite)
        live_races("films", url, suite, shards, rounds)


def scale(folder, rounds, url):
    documents, commands = inputs.corpus(200_000), []
    with Cluster(url) as cluster:
        inputs.load(cluster, "rankcheck-bench", documents, inputs.TEXT)
    for queries in (100_000, 10_000):
        rows = inputs.judgments(documents, queries)
        suite = inputs.write_suite(folder / f"{queries}.json", "rankcheck-bench", ["title", "body"], rows)
        commands.append([RANKCHECK, "run", suite, "--url", url, "-o", folder / "run.json"])
    large, small = in_turn(commands, rounds)
    row("100,000 queries", large, "", f"our own 10,000: {small}", f"{large.seconds / small.seconds:.1f} times as long")


def offline(folder, rounds):
    outputs = [folder / "command.json", folder / "library.json"]
    for queries in (7000, 50):
        files = inputs.write_trec(folder, queries, 1000)
        commands = [
            [RANKCHECK, "score", *files, "-o", outputs[0]],
            [sys.executable, "-c", LIBRARY_SCORE, *files, outputs[1]],
            [sys.executable, PEERS / "trec_eval.py", *files],
        ]
        race(f"`score`, {queries * 1000:,} lines", "pytrec_eval", commands, outputs, rounds)


def start(folder, rounds):
    ours, peer = in_turn([[RANKCHECK, "--help"], [sys.executable, "-c", "import elasticsearch, pydantic"]], 3 * rounds)
    row("`--help`", ours, "", f"importing elasticsearch and pydantic: {peer}", f"{peer.seconds / ours.seconds:.2f}x")
