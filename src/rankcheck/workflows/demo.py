"""The whole story on a small shop: a mapping change that hurts search is caught and explained."""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from rankcheck.cluster.client import Cluster
from rankcheck.comparison.model import Comparison
from rankcheck.sandbox.engine import sandbox
from rankcheck.suite.model import Suite
from rankcheck.workflows.trial.trial import try_mapping


def demo(say: Callable[[str], object]) -> Comparison:
    shop = Path(str(files("rankcheck_demo") / "suite.yaml")).parent
    with sandbox(say=say) as engine, Cluster(engine.url) as cluster:
        say("A small shop proposes to swap its english analyzer for the standard one. Would search suffer?")
        return try_mapping(
            cluster,
            Suite.load(shop / "suite.yaml"),
            shop / "mapping-proposed.json",
            documents=shop / "catalogue.jsonl",
            baseline_mapping=shop / "mapping.json",
            copy_rate=None,
        )
