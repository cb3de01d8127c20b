"""An application's own function in place of a suite's request."""

from collections.abc import Callable
from inspect import iscoroutinefunction

from rankcheck.errors import InputError
from rankcheck.querydsl.values import plain_json
from rankcheck.suite.model.case import Case


class RequestBuilder:
    """The application's own function from a case to its search body. It is called once a case: it may be costly."""

    def __init__(self, function: Callable[[Case], object]) -> None:
        if not callable(function) or iscoroutinefunction(function):
            raise InputError("`request=` must be a plain function, not async, that takes a case and returns its body.")
        self._function = function
        self._built: dict[str, tuple[Case, object]] = {}

    def __call__(self, case: Case) -> object:
        if case.id not in self._built or self._built[case.id][0] != case:
            # A copy, since the function may fill in one and the same dict for every case.
            self._built[case.id] = case, plain_json(self._function(case))
        return self._built[case.id][1]


def function_name(function: object) -> str:
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{named.__module__}:{getattr(named, '__qualname__', '')}"
