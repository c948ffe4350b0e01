"""Where plugins come from: installed packages' entry points, files, and Python objects."""

import importlib.util
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.metadata import Distribution, EntryPoint, distributions, entry_points
from pathlib import Path

from protorun.errors import UsageError

GROUP = "protorun"


@dataclass(frozen=True)
class Found:
    """A plugin that is not loaded yet."""

    name: str
    origin: str
    load: Callable[[], object]
    package: Distribution | None = None


def find_plugins(given: Iterable[object]) -> Iterator[Found]:
    """Those installed, in the same order on every machine, and then those given."""
    yield from sorted(_installed(), key=lambda found: (found.name, found.origin))
    for plugin in given:
        if isinstance(plugin, str | Path):
            path = Path(plugin).expanduser().absolute()
            yield Found(str(path), "file", partial(_import_file, path))
        else:
            name = getattr(plugin, "__name__", f"{type(plugin).__name__}@{id(plugin):x}")
            yield Found(name, "Python", partial(_itself, plugin))


def instance_of(plugin: object) -> object:
    """A class whose hooks take `self` stands for an instance of it."""
    if not inspect.isclass(plugin):
        return plugin
    members = (inspect.getattr_static(plugin, name) for name in dir(plugin))
    hooks = (one for one in members if inspect.isfunction(one) and hasattr(one, "protorun_impl"))
    if not any("self" in inspect.signature(hook).parameters for hook in hooks):
        return plugin
    try:
        inspect.signature(plugin).bind()
    except TypeError:
        message = f"`{plugin.__name__}` is a class that needs arguments. Name an instance of it."
        raise UsageError(message) from None
    return plugin()


def _installed() -> list[Found]:
    try:
        return [_found(entry) for entry in entry_points(group=GROUP)]
    except Exception:
        # One package's unreadable metadata must not hide all the others.
        return [found for package in distributions() for found in _of_package(package)]


def _of_package(package: Distribution) -> list[Found]:
    try:
        return [_found(entry) for entry in package.entry_points.select(group=GROUP)]
    except Exception:
        return [Found(package.name or "?", "package", _unreadable, package)]


def _found(entry: EntryPoint) -> Found:
    return Found(entry.name, f"entry point {entry.value}", entry.load, entry.dist)


def _unreadable() -> object:
    raise UsageError("Its package's entry points cannot be read. Install it again.")


def _itself(plugin: object) -> object:
    return plugin


def _import_file(path: Path) -> object:
    if not path.is_file():
        raise UsageError("It is a folder; name a .py file." if path.is_dir() else "No such file.")
    name = f"protorun_plugin_{path.stem}"
    # Files of one name in two folders are two modules.
    while name in sys.modules and sys.modules[name].__file__ != str(path):
        name += "_"
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise UsageError("A plugin must be a .py file.")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
