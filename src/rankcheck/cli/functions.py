"""A function of the user's own, named on the command line. A suite file never names code to run."""

import sys
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any

from cyclopts import Parameter

from rankcheck.errors import InputError
from rankcheck.wording import quoted

RequestFunction = Annotated[
    str | None, Parameter(help="MODULE:FUNCTION that builds each case's search body, in place of the suite's.")
]


def load_function(name: str | None) -> Callable[..., Any] | None:
    """The module is looked for in the current folder first, as `python -m` does."""
    if name is None:
        return None
    module, colon, attribute = name.rpartition(":")
    if not (module and colon and attribute) or module.endswith(".py"):
        raise InputError(f"{quoted(name)} does not name a function. Write MODULE:FUNCTION, as in shop.search:find.")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.insert(0, here)
    try:
        function: object = resolve_name(name)
    except (Exception, SystemExit) as error:
        raise InputError(
            f"{name} cannot be loaded: {type(error).__name__}: {error}. Check that it imports from this folder."
        ) from None
    if not callable(function):
        raise InputError(f"{name} is a {type(function).__name__}, not a function. Name one that takes a case.")
    return function
