"""Run the benchmarks and print their tables. docs/benchmarks.md gives the method."""

import argparse
import compileall
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import explaining
import goals
import inputs
from timing import row
from verbs import verbs

import rankcheck

LIVE = {
    "synthetic": goals.synthetic,
    "movies": goals.movies,
    "explaining": explaining.beside_a_run,
    "scale": goals.scale,
}
LOCAL = {"offline": goals.offline, "start": goals.start, "verbs": verbs}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"of {', '.join(LIVE | LOCAL)}; default: all")
parser.add_argument("--url", help="a throwaway engine that is already running; it gets indices rankcheck-bench*")
parser.add_argument("--rounds", type=int, default=3)
options = parser.parse_args()
if unknown := set(options.groups) - {*LIVE, *LOCAL}:
    parser.error(f"no such group: {', '.join(unknown)}")

# pip has done this for the peers' libraries, and does it for ours in any install but an editable one.
compileall.compile_dir(Path(rankcheck.__file__).parent, quiet=1)
with ExitStack() as stack:
    folder, url = Path(stack.enter_context(tempfile.TemporaryDirectory())), options.url
    row("work", "command", "library", "peer", "peer's time / ours")
    for group in options.groups or LIVE | LOCAL:
        if group in LOCAL:
            LOCAL[group](folder, options.rounds)
            continue
        if group in ("movies", "explaining") and not inputs.MOVIES.is_dir():
            row(group, "skipped: the films are not in ../shared/data")
            continue
        image = os.environ.get("ELASTICSEARCH_IMAGE", "docker.elastic.co/elasticsearch/elasticsearch:7.17.29")
        url = url or stack.enter_context(rankcheck.sandbox(image, heap="2g")).url
        LIVE[group](folder, options.rounds, url)
