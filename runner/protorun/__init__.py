"""Structured debates between language models, run from a YAML file.

The names in __init__.pyi are the whole public API. Each is imported on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
