"""What authors of protocols and plugins test with. docs/testing.md describes it.

Each name is imported on first use, so that only `RuntimeContract` needs pytest.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from protorun.api.scripted.rehearsal import run_scripted
    from protorun.language.schemas.samples import sample_of
    from protorun.testing.contract import RuntimeContract

_MODULES = {
    "RuntimeContract": "testing.contract",
    "run_scripted": "api.scripted.rehearsal",
    "sample_of": "language.schemas.samples",
}

__all__ = ["RuntimeContract", "run_scripted", "sample_of"]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'protorun.testing' has no attribute {name!r}")
    return getattr(import_module(f"protorun.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
