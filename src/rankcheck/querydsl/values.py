"""What applications put into bodies and parameters, as plain JSON values."""

from typing import Any

import orjson


def plain_json(value: object) -> Any:
    """Takes numpy values and `elasticsearch.dsl` objects too. Raises a `ValueError` for what JSON cannot hold."""
    try:
        return orjson.loads(orjson.dumps(value, default=_convert, option=orjson.OPT_NON_STR_KEYS))
    except orjson.JSONEncodeError as error:
        raise ValueError(f"cannot be written as JSON: {error.__cause__ or error}") from None


def _convert(value: Any) -> object:
    for method in ("tolist", "to_dict"):
        if hasattr(value, method):
            return getattr(value, method)()
    raise TypeError(f"it holds a {type(value).__name__}")
