"""Measure Elasticsearch search quality, and catch and explain regressions."""

import lazy_loader

# The subpackage, which can be called like its function of the same name.
from rankcheck import sandbox as sandbox

# The public names are those of __init__.pyi. Each is imported on first use, so a program pays only for what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
