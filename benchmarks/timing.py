"""Whole processes, timed in turn."""

import json
import math
import subprocess
import sys
from pathlib import Path
from statistics import median
from typing import NamedTuple

RANKCHECK = Path(sys.executable).with_name("rankcheck")

# A child's peak memory starts from its parent's, so a small process stands between.
_MEASURE = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([seconds, usage.ru_maxrss / 1024, done.stdout])) if done.returncode < 2 else sys.exit(done.stderr)
"""


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    output: str

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def measure(command):
    return Measured(
        *json.loads(
            subprocess.check_output([sys.executable, "-c", _MEASURE, *map(str, command)], cwd=Path(__file__).parent)
        )
    )


def in_turn(commands, rounds):
    """The median of each."""
    samples = [[measure(command) for command in commands] for _ in range(rounds)]
    return [
        Measured(median(one.seconds for one in own), median(one.megabytes for one in own), own[-1].output)
        for own in zip(*samples, strict=True)
    ]


def check_equal(ours, theirs):
    assert ours.keys() == theirs.keys(), (ours, theirs)
    assert all(math.isclose(ours[name], theirs[name], abs_tol=1e-9) for name in ours), (ours, theirs)


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
