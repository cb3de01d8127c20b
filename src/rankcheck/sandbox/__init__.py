"""A throwaway real search engine, for the demo, the tests and users' own CI."""

import sys
from types import ModuleType

from rankcheck.sandbox.engine import Engine, sandbox

__all__ = ["Engine", "sandbox"]


class _CallablePackage(ModuleType):
    """`rankcheck.sandbox` names both this package and its function, so the package answers the call."""

    __call__ = staticmethod(sandbox)


sys.modules[__name__].__class__ = _CallablePackage
