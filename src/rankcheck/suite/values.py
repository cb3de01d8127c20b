"""The looser ways in which a file or a program may write a suite's values."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, GetPydanticSchema, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from rankcheck.querydsl.values import plain_json
from rankcheck.suite.rules import MetricName

_SCALARS = frozenset({str, int, float, bool, type(None)})


def written_as(*types: str, **more: object) -> GetPydanticSchema:
    """Tells an editor what a file may hold where that is looser than the checked value."""
    return GetPydanticSchema(get_pydantic_json_schema=lambda *_: {"type": list(types), **more})


def as_plain(value: object) -> Any:
    """As `plain_json`, but what is plain already, such as a long vector, is not copied."""
    return value if _is_plain(value) else plain_json(value)


def _is_plain(value: object) -> bool:
    if type(value) is dict:
        return all(type(key) is str for key in value) and _is_plain(list(value.values()))
    if type(value) is list:
        return _is_vector(value) or all(map(_is_plain, value))
    return type(value) in _SCALARS


def _is_vector(values: list[Any]) -> bool:
    """Ten times faster than a look at each type. One numpy number would make the sum a numpy number."""
    try:
        return type(sum(values)) in (int, float)
    except (TypeError, ValueError, OverflowError):
        return False


def scalar(value: Any) -> object:
    """A numpy number as Python's own."""
    return value.item() if hasattr(value, "dtype") and getattr(value, "ndim", None) == 0 else value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _ratings(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """The usual dict goes straight through, since a suite may hold millions of grades."""
    try:
        return validate(value)
    except ValidationError:
        if not (isinstance(value, Mapping) or hasattr(value, "to_dict")):
            raise
        return validate({scalar(id_): scalar(grade) for id_, grade in value.items() if grade is not None})


Names = Annotated[
    list[str], BeforeValidator(_listed), written_as("array", "string", items={"type": ["string", "number"]})
]
Metrics = Annotated[list[MetricName], BeforeValidator(_listed), written_as("array", "string", items={"type": "string"})]
Ratings = Annotated[dict[str, float], WrapValidator(_ratings)]
Params = Annotated[
    dict[str, Any], BeforeValidator(lambda value: as_plain(dict(value) if isinstance(value, Mapping) else value))
]
