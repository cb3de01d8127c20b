"""A throwaway real search engine, for the demo, the tests and users' own CI."""

from rankcheck.sandbox.engine import Engine, sandbox

__all__ = ["Engine", "sandbox"]
