"""What explaining costs, beside one plain run of the same suite on the films."""

import json
import sys
from itertools import groupby, islice
from operator import itemgetter

import inputs
from timing import RANKCHECK, in_turn, row

from rankcheck import Cluster

INDEX = "rankcheck-bench"
LIBRARY = "import sys, rankcheck as r; cluster, suite = r.Cluster(sys.argv[1]), r.Suite.load(sys.argv[2]); "


def beside_a_run(folder, rounds, url):
    documents, mappings, rows = inputs.movies()
    with Cluster(url) as cluster:
        inputs.load(cluster, INDEX, documents, mappings)

    def suite(name, queries=None, fields=inputs.MOVIE_FIELDS):
        kept = [row for _, own in islice(groupby(rows, itemgetter(0)), queries) for row in own]
        return inputs.write_suite(folder / f"{name}.json", INDEX, fields, kept)

    def race(work, verb, path, options, call):
        run = [RANKCHECK, "run", path, "--url", url, "-o", folder / "run.json"]
        ours = [[RANKCHECK, verb, path, "--url", url, *options], [sys.executable, "-c", LIBRARY + call, url, path]]
        plain, command, library = in_turn([run, *ours], rounds)
        times = ", ".join(f"{one.seconds / plain.seconds:.1f}" for one in (command, library))
        row(work, command, library, f"one run: {plain}", f"{times} times as long")

    before, after = suite("before"), suite("after", fields=["title^0.1", "overview^4", "actors", "director"])
    call = f"r.compare_live(cluster, suite, r.Suite.load({str(before)!r}))"
    race("a live comparison with diagnosis, 16,279 queries", "run", after, ["--baseline-suite", before], call)
    for queries in (200, 2000):
        race(f"`why`, {queries:,} queries", "why", suite("why", queries), [], "r.why(cluster, suite)")
    (mapping := folder / "mapping.json").write_text(
        json.dumps({"settings": {"similarity.default": {"type": "BM25", "b": 0.1}}})
    )
    call = f"r.try_mapping(cluster, suite, {str(mapping)!r})"
    race("`try`, 2,000 queries", "try", suite("try", 2000), ["--mapping", mapping], call)
