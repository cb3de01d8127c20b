"""JSON: a run as it is stored, a comparison, or a history's trend with how its latest run stands."""

import orjson

from rankcheck.report.view import View


def render(view: View) -> str:
    if view.trend:
        standing = {
            "name": view.run.name,
            "status": view.status,
            "label": view.label,
            "summary": view.summary,
            "passed": view.passed,
            "comparison": view.comparison.model_dump(mode="json") if view.comparison else None,
        }
        return orjson.dumps(standing | view.trend.model_dump(mode="json")).decode() + "\n"
    return (view.comparison or view.run).model_dump_json() + "\n"
