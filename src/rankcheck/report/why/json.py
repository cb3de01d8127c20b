"""JSON, with every query that loses."""

from rankcheck.diagnosis.one_run.model import Losses


def render(losses: Losses) -> str:
    return losses.model_dump_json() + "\n"
