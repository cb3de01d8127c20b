"""JSON and YAML, read strictly: a repeated key is an error, and size and nesting have limits."""

import json
from collections import Counter
from typing import Any

import orjson

from rankcheck.errors import InputError
from rankcheck.files import StrPath, read_text
from rankcheck.inputs.json_limits import MAX_DEPTH, TOO_DEEP, check_depth, whole_number
from rankcheck.wording import quoted


def read_document(path: StrPath) -> Any:
    return parse_document(read_text(path), path)


def parse_document(text: str, path: StrPath) -> Any:
    if text.lstrip().startswith(("{", "[")) and not str(path).lower().removesuffix(".gz").endswith((".yaml", ".yml")):
        return parse_json(text, path)
    from rankcheck.inputs.yaml_text import parse_yaml

    return parse_yaml(text, path)


class _RepeatedKey(Exception):
    pass


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise _RepeatedKey(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_int=whole_number)


def parse_json(text: str, path: StrPath, first_line: int = 1) -> Any:
    try:
        # orjson refuses NaN and broken Unicode; only the standard decoder shows repeated keys and long numbers.
        orjson.loads(text)
        document = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"{path}, line {line}: is not valid JSON: {error.msg} (column {error.colno}).") from None
    except _RepeatedKey as repeated:
        from rankcheck.inputs.yaml_text import Lines

        line = first_line + Lines(text).of_repeated(repeated.args[0]) - 1
        raise InputError(f"{path}, line {line}: the key {quoted(repeated.args[0])} is repeated. Keep one.") from None
    except RecursionError:
        raise InputError(f"{path}: {TOO_DEEP}") from None
    if text.count("{") + text.count("[") > MAX_DEPTH:
        check_depth(document, path)
    return document
