"""The installed version. Reading it is slow, so the package root imports this only on use."""

from importlib.metadata import version

__version__ = version("rankcheck")
